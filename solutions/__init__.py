"""Hidden from students: the solver, the rubrics and sample answers."""
