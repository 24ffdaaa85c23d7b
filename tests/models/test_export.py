import numpy as np
import pytest
import torch
from torch import nn

from outwit import models
from outwit.common import OutwitError

INFO = models.ModelInfo(("a", "b"), ("y",))
ROWS = np.array([[0, 1], [2, 0.5], [1, 7], [2, 2], [0, 3]])

pytestmark = pytest.mark.filterwarnings("ignore::torch.jit.TracerWarning")


class Formula(nn.Module):
    def __init__(self, function):
        super().__init__()
        self.function = function

    def forward(self, x):
        return self.function(x)


class Lookup(nn.Module):
    """Fails on any row whose first feature is not 0, 1 or 2."""

    def __init__(self):
        super().__init__()
        self.table = nn.Embedding(3, 1)

    def forward(self, x):
        return self.table(x[:, 0].long()) * x[:, 1:]


@pytest.mark.parametrize(
    "make",
    [
        Lookup,
        lambda: Formula(lambda x: torch.where(x[:, :1] > 1, x[:, 1:], -x[:, 1:])),
        lambda: Formula(lambda x: x.view(x.shape[0], -1).sum(1)),
        lambda: Formula(lambda x: x[:, 1:].log()),
        lambda: nn.Sequential(nn.Linear(2, 8), nn.BatchNorm1d(8), nn.GELU(), nn.Linear(8, 1), nn.Sigmoid()),
        lambda: nn.Sequential(nn.Linear(2, 64), nn.LayerNorm(64), nn.Tanh(), nn.Linear(64, 1)),
        lambda: nn.Linear(2, 1).double(),
    ],
)
def test_the_file_gives_the_modules_answers(make, tmp_path):
    torch.manual_seed(0)
    module = make()
    found = models.Model(models.export(module, tmp_path / "m.onnx", INFO)).predict(ROWS)
    rows = torch.tensor(ROWS, dtype=next(module.parameters(), torch.zeros(1)).dtype)
    assert found.ravel() == pytest.approx(module.eval()(rows).ravel().tolist(), abs=1e-5)


@pytest.mark.parametrize(
    ("function", "message"),
    [
        (lambda x: x[:, :1] if x.abs().sum() > 0 else -x[:, :1], "where the module gives"),
        (lambda x: x[:, :1] / max(x.max().item(), 500), "where the module gives"),
        (lambda x: x[:, :1] + torch.rand_like(x[:, :1]), "where the module gives"),
        (lambda x: x.view(len(x), -1).sum(1, keepdim=True), "not written"),
        (lambda x: torch.stack([row.sum() for row in x]), "not written"),
        (lambda x: torch.special.bessel_j0(x[:, :1]), "cannot export.*bessel"),
        (lambda x: x.argmax(1), "no floats"),
        (lambda x: x.sum(), "a row for each row"),
        (lambda x: x, "2 outputs, but 1"),
    ],
)
def test_a_file_that_would_differ_is_refused_and_the_earlier_one_stays(function, message, tmp_path):
    (path := tmp_path / "m.onnx").write_bytes(b"earlier")
    with pytest.raises(OutwitError, match=message):
        models.export(Formula(function), path, INFO)
    assert (list(tmp_path.iterdir()), path.read_bytes()) == ([path], b"earlier")


def test_examples_reach_a_branch_that_made_up_rows_do_not(tmp_path):
    module = Formula(lambda x: x[:, :1] * (2 if x.max() > 1e5 else 1))
    with pytest.raises(OutwitError, match=r"gives 3 where the module gives 6, for \[3, 1e\+06\]"):
        models.export(module, tmp_path / "m.onnx", INFO, examples=[[3, 1e6]])
    with pytest.raises(OutwitError, match="rows of 2 finite numbers"):
        models.export(module, tmp_path / "m.onnx", INFO, examples=[3, 1e6])
