"""A column of free text gets a note, which points to --join."""

import logging

import numpy as np
import pandas as pd
import pytest

PROMPTS = [f"Write a poem about the number {row}, please" for row in range(30)]


@pytest.mark.parametrize(
    ("texts", "options", "is_feature", "has_note"),
    [
        (PROMPTS * 2, {}, True, True),
        (PROMPTS, {}, False, True),
        (PROMPTS, {"keep": "prompt"}, True, True),
        ([f"请写一首关于数字{row}的诗" for row in range(30)], {}, False, True),
        (PROMPTS, {"text": "prompt"}, True, False),
        (PROMPTS[:3] * 10, {}, True, False),
        ([f"sample {row}" for row in range(30)], {}, False, False),
    ],
)
def test_free_text_is_noted(read, caplog, texts, options, is_feature, has_note):
    rng = np.random.default_rng(0)
    rankings = rng.choice(["a>b", "b>a"], len(texts))
    table = pd.DataFrame({"x": rng.random(len(texts)), "prompt": texts, "ranking": rankings})
    with caplog.at_level(logging.INFO, logger="mlplr"):
        data = read(table, shuffle=True, **options)
    assert ("prompt" in data.feature_names) == is_feature
    assert any("'prompt'" in note and "--join" in note for note in caplog.messages) == has_note
