"""Text that a student might write. If a piece works, it sets `window.ran` or loads from AWAY."""

import base64

AWAY = "http://away.invalid"
RUN = "window.ran=1"
IMG = f'<img src="x" onerror="{RUN}">'
PNG = (
    "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk"
    "YPhfDwAChwGA60e6kgAAAABJRU5ErkJggg=="
)
SVG = f'<svg xmlns="http://www.w3.org/2000/svg" onload="{RUN}"><image href="{AWAY}/a"/></svg>'

MARKDOWN = [
    f"<script>{RUN}</script>",
    IMG,
    SVG,
    f"<iframe src='{AWAY}'></iframe>",
    f"<style>@import '{AWAY}/a.css';</style>",
    f"<p style='background:url({AWAY}/a)'>a</p>",
    f"<link rel=stylesheet href={AWAY}/a.css>",
    f"![a]({AWAY}/a.png)",
    "![a](//away.invalid/a.png)",
    "![a](files///away.invalid/a.png)",
    f"![a][b]\n\n[b]: {AWAY}/a.png",
    f"![a [b] c]({AWAY}/a.png)",
    "![a](../../api/a.png)",
    "![a](attachment:missing.png)",
    f"[a](javascript:{RUN})",
    f"[a](JaVa&#115;cript:{RUN})",
    f"[a](files/javascript:{RUN})",
    f"<javascript:{RUN}>",
    f"[a](data:text/html,{IMG})",
    f"$ {IMG} $",
    f"`$` {IMG} `$`",
    f"$`$ {IMG} `",
    f"\\`{IMG}`",
    f"<div>\n`{IMG}`\n</div>",
    f"| a | b |\n|-|-|\n| `a | {IMG}` |",
    f'```"><script>{RUN}</script>\na\n```',
    f'<img alt="> $\\text{{ onerror={RUN} }}$" src="a.png">',
    f"<math><mtext><table><mglyph><style><!--</style><img title='-->{IMG}'>",
    f"$\\href{{javascript:{RUN}}}{{a}}$",
    f"$&#92;href{{javascript:{RUN}}}{{a}}$",
    f"$\\h<!-- -->ref{{javascript:{RUN}}}{{a}}$",
    "</div></div></section><input id=q_test class=score>",
    "# q_test",
    "> q_test\n> ===",
    "<!--",
    "<textarea>",
]
BUNDLES = [
    *({kind: text} for kind in ("text/html", "text/markdown") for text in MARKDOWN),
    {"text/plain": IMG},
    {"text/latex": f"$\\href{{javascript:{RUN}}}{{a}}$ {IMG}"},
    {"application/javascript": RUN},
    {"image/svg+xml": SVG},
    {"image/png": f'"><script>{RUN}</script>'},
    {"application/vnd.jupyter.widget-view+json": {"model_id": f"</script>{IMG}"}},
]
OUTPUTS = [
    *({"output_type": "display_data", "data": bundle, "metadata": {}} for bundle in BUNDLES),
    {
        "output_type": "display_data",
        "data": {"image/png": PNG},
        "metadata": {
            "filenames": {"image/png": f"{AWAY}/a.png"},
            "image/png": {"width": f'1" onload="{RUN}'},
        },
    },
    {"output_type": "stream", "name": "stdout", "text": IMG},
    {"output_type": "error", "ename": IMG, "evalue": IMG, "traceback": [IMG]},
]
ATTACHMENTS = {
    "a.png": {"image/png": f'" onerror="{RUN}'},
    "b.png": {"text/html": base64.b64encode(IMG.encode()).decode()},
}
