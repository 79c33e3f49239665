"""The steps of a run, a file or package to each. Internal to heedbench.

One step hands the next only keys, and writes its rows to the store. `shared.py` holds what the whole run has
in memory. Nothing is imported here, so that the scoring process can load `check.scores` without Prefect.
"""
