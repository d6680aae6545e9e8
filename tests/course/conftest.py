from tests.course.support import command  # noqa: F401
