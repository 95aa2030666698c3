"""A column of free text or of lists of numbers gets a note, which points to --join."""

import logging

import numpy as np
import pandas as pd
import pytest

from mlplr.errors import InputError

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


@pytest.mark.parametrize("options", [{}, {"keep": "emb"}])
@pytest.mark.parametrize("cell", ["[0.{}, -1e-05]", "[ 0.{} -2. ]"])
def test_an_embedding_is_noted_and_is_no_id(read, caplog, cell, options):
    cells = [cell.format(row) for row in range(12)]
    table = pd.DataFrame({"x": np.arange(12) / 7, "emb": cells, "ranking": ["a>b", "b>a"] * 6})
    with caplog.at_level(logging.INFO, logger="mlplr"):
        data = read(table, shuffle=True, **options)
    assert data.id_name is None
    assert any("'emb'" in note and "--join" in note for note in caplog.messages)


def test_a_list_of_labels_is_offered_as_the_ranking_and_an_embedding_is_not(read):
    table = pd.DataFrame({"emb": ["[0.5, 1]", "[0.2, 3]"], "order": ['["a", "b"]', '["b", "a"]']})
    with pytest.raises(InputError, match="--ranking order") as error:
        read(table)
    assert "--ranking emb" not in str(error.value)
