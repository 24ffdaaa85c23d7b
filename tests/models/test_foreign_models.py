import numpy as np
import pytest
import skl2onnx
import torch
from skl2onnx.common.data_types import FloatTensorType, Int64TensorType
from sklearn import compose, ensemble, linear_model, neural_network, pipeline, preprocessing, tree

from outwit import eqs, models
from outwit.common import OutwitError

ROWS = np.random.default_rng(0).uniform(0, 9, (200, 2)).astype(np.float32)
NEAR = (ROWS[:, 0] + np.random.default_rng(1).normal(size=200) < 4).astype(int)

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")


def converted(estimator, targets, tmp_path, **options):
    estimator.fit(ROWS, targets)
    options.setdefault("X", None if "initial_types" in options else ROWS[:1])
    (tmp_path / "m.onnx").write_bytes(skl2onnx.to_onnx(estimator, **options).SerializeToString())
    return models.Model.load(tmp_path / "m.onnx")


@pytest.mark.parametrize(
    "estimator",
    [
        linear_model.Ridge(),
        ensemble.RandomForestRegressor(5, random_state=0),
        neural_network.MLPRegressor(hidden_layer_sizes=4, max_iter=5, random_state=0),
    ],
)
def test_a_regressor_predicts_what_scikit_learn_does(estimator, tmp_path):
    model = converted(estimator, ROWS[:, 0] * ROWS[:, 1], tmp_path)
    assert model.predict(ROWS)[:, model.column()] == pytest.approx(estimator.predict(ROWS), abs=1e-3)


@pytest.mark.parametrize("zipmap", [True, False])
@pytest.mark.parametrize(
    "estimator",
    [
        linear_model.LogisticRegression(),
        tree.DecisionTreeClassifier(max_depth=3),
        ensemble.RandomForestClassifier(5, random_state=0),
        ensemble.GradientBoostingClassifier(n_estimators=5),
    ],
)
def test_a_classifier_scores_points_by_the_chance_of_its_second_class(estimator, zipmap, tmp_path):
    model = converted(estimator, NEAR, tmp_path, options={"zipmap": zipmap})
    score = eqs.ModelScore(model.path, features=[eqs.Distance("a"), eqs.Distance("b")]).prefer_high()
    options = (
        eqs.Query(eqs.Points([(1, 0), (4, 0), (8, 0)]), score).run(None, {"a": (0, 0), "b": (9, 0)}).explain().options
    )
    expected = estimator.predict_proba([[1, 8], [4, 5], [8, 1]])[:, 1]
    assert [option.terms[0].value for option in options] == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize("classes", [("flee", "hide", "wait"), (1, 2, 5)])
def test_classes_are_chosen_by_their_labels(classes, tmp_path):
    estimator = linear_model.LogisticRegression()
    model = converted(estimator, np.array(classes)[(ROWS[:, 0] // 3).astype(int)], tmp_path)
    assert model.predict(ROWS)[:, model.column(classes[1])] == pytest.approx(
        estimator.predict_proba(ROWS)[:, 1], abs=1e-5
    )
    with pytest.raises(OutwitError, match=f"output=: {classes[0]}, {classes[1]}"):
        model.column()


def test_a_model_with_an_input_per_column_takes_features_by_name(tmp_path):
    scale = compose.make_column_transformer(
        (preprocessing.StandardScaler(), [0]), (preprocessing.StandardScaler(), [1])
    )
    estimator = pipeline.make_pipeline(scale, linear_model.Ridge())
    inputs = [("gap", FloatTensorType([None, 1])), ("ammo", Int64TensorType([None, 1]))]
    model = converted(estimator, ROWS @ [1, 2], tmp_path, initial_types=inputs)
    assert model.info.features == ("gap", "ammo")
    assert model.predict([[2.5, 3]]).item() == pytest.approx(estimator.predict([[2.5, 3]]).item(), abs=1e-4)


def test_a_users_own_torch_module_is_exported_without_its_dropout(tmp_path):
    module = torch.nn.Sequential(torch.nn.Linear(2, 8), torch.nn.Dropout(), torch.nn.Linear(8, 1), torch.nn.Flatten(0))
    model = models.Model.load(models.export(module, tmp_path / "m.onnx", models.ModelInfo(("a", "b"), ("danger",))))
    assert module.training
    assert model.predict(ROWS)[:, 0] == pytest.approx(module.eval()(torch.tensor(ROWS)).tolist(), abs=1e-5)
