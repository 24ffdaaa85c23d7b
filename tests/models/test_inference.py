import numpy as np
import pytest
from onnx_files import linear_model

from outwit import models
from outwit.common import OutwitError

WEIGHTS = [[1, 0], [2, -1]]
ROWS = np.arange(14.0).reshape(7, 2)


@pytest.mark.parametrize("options", [{}, {"batch": 1}, {"batch": 3}, {"dtype": np.float64}])
def test_any_batch_size_and_float_type_scores_any_number_of_rows(options, tmp_path):
    model = models.Model.load(linear_model(tmp_path / "m.onnx", WEIGHTS, **options))
    assert model.predict(ROWS).tolist() == (ROWS @ WEIGHTS).tolist()
    assert (model.predict(ROWS[:0]).shape, model.info.outputs) == ((0, 2), ("y[0]", "y[1]"))


def test_one_file_is_one_session_until_it_changes(tmp_path):
    model = models.Model.load(linear_model(tmp_path / "m.onnx", WEIGHTS))
    assert models.Model.load(tmp_path / "." / "m.onnx") is model
    assert models.Model.load(linear_model(tmp_path / "m.onnx", [[5]])).predict([[2]]) == 10


def test_a_side_file_is_found_from_anywhere_and_named_when_missing(tmp_path):
    options = {"save_as_external_data": True, "location": "m.onnx.data", "size_threshold": 0}
    path = linear_model(tmp_path / "m.onnx", WEIGHTS, **options)
    assert models.Model(path).predict([[1, 1]]).tolist() == [[3, -1]]
    (tmp_path / "m.onnx.data").unlink()
    with pytest.raises(OutwitError, match=r"m\.onnx\.data is missing"):
        models.Model(path)


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda path: linear_model(path, WEIGHTS, ir_version=99), "too new"),
        (lambda path: linear_model(path, WEIGHTS, opset=999), "too new"),
        (lambda path: path.write_bytes(path.read_bytes()[:60]), "cut short"),
        (lambda path: path.write_text("version https://git-lfs.github.com/spec/v1\n"), "git lfs pull"),
        (lambda path: path.write_text(""), "empty"),
        (lambda path: path.unlink(), "does not exist"),
    ],
)
def test_a_bad_file_is_named_with_its_cause(spoil, message, tmp_path):
    spoil(path := linear_model(tmp_path / "m.onnx", WEIGHTS))
    with pytest.raises((OutwitError, FileNotFoundError), match=rf"m\.onnx.*{message}"):
        models.Model.load(path)


def test_bad_features_are_refused(tmp_path):
    model = models.Model.load(
        linear_model(tmp_path / "m.onnx", WEIGHTS, models.ModelInfo(("speed", "size"), ("a", "b")))
    )
    with pytest.raises(OutwitError, match='"size" is nan in row 1'):
        model.predict([[1, 1], [1, np.nan]])
    with pytest.raises(OutwitError, match="rows of 2 features"):
        model.predict([[1, 2, 3]])
