"""Look for data that may not mean what it seems to, and ask the user or refuse it.

Nothing is interactive: a question is reported as an error (`mlplr.questions`).
"""
