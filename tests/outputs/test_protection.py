from zipfile import ZIP_DEFLATED, ZipFile

import pytest

from mlplr.errors import InputError
from mlplr.outputs.kinds import MODEL
from mlplr.outputs.protection import check_output


def test_a_damaged_model_is_replaced_only_with_overwrite(tmp_path):
    path = tmp_path / "m"
    with ZipFile(path, "w", ZIP_DEFLATED) as archive:
        archive.writestr("model.json", '{"mlplr": "1.0.0"}')
    check_output(path, [], MODEL, overwrite=False)

    content = bytearray(path.read_bytes())
    start_of_data = content.index(b"model.json") + len("model.json")
    content[start_of_data] = 0xFF  # a type of block that does not exist
    path.write_bytes(content)
    with pytest.raises(InputError, match="--overwrite"):
        check_output(path, [], MODEL, overwrite=False)
    check_output(path, [], MODEL, overwrite=True)
