import numpy as np
import onnx
import pytest
import skl2onnx
import torch
from onnx import TensorProto, helper
from onnx_files import linear_model as matrix_model
from skl2onnx.common.data_types import FloatTensorType, Int64TensorType
from sklearn import compose, ensemble, linear_model, neural_network, pipeline, preprocessing, svm, tree

from outwit import eqs, models
from outwit.common import OutwitError

ROWS = np.random.default_rng(0).uniform(0, 9, (200, 2)).astype(np.float32)
NEAR = (ROWS[:, 0] + np.random.default_rng(1).normal(size=200) < 4).astype(int)

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning", "ignore:Attribute `prob")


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


@pytest.mark.parametrize("classes", [(0, 1), (1, 2), ("far", "near")])
@pytest.mark.parametrize(
    "estimator", [svm.SVC(kernel="linear"), svm.SVC(), svm.NuSVC(), svm.LinearSVC(), linear_model.RidgeClassifier()]
)
def test_a_margin_is_high_for_the_second_class(estimator, classes, tmp_path):
    model = converted(estimator, np.array(classes)[NEAR], tmp_path)
    assert model.predict(ROWS)[:, model.column()] == pytest.approx(estimator.decision_function(ROWS), abs=1e-3)


def test_margins_are_taken_for_each_class_and_refused_for_pairs_of_classes(tmp_path):
    thirds, estimator = (ROWS[:, 0] // 3).astype(int), svm.SVC(kernel="linear")
    assert converted(estimator, thirds, tmp_path).predict(ROWS) == pytest.approx(
        estimator.decision_function(ROWS), abs=1e-3
    )
    with pytest.raises(OutwitError, match="which class each one is for"):
        converted(svm.SVC(kernel="linear", decision_function_shape="ovo"), thirds, tmp_path)


@pytest.mark.parametrize("rows", [1, 2, 3, 200])
def test_several_labels_stay_with_their_rows(rows, tmp_path):
    forest = ensemble.RandomForestClassifier(5, random_state=0)
    model = converted(forest, (ROWS > 4).astype(int), tmp_path, options={"zipmap": False})
    assert model.predict(ROWS[:rows]) == pytest.approx(np.hstack(forest.predict_proba(ROWS[:rows])), abs=1e-5)
    with pytest.raises(OutwitError, match="several outputs"):
        model.column()


def graph_model(path, nodes, outputs, kind=TensorProto.FLOAT, shape=("n", 2)):
    values = [helper.make_tensor_value_info(name, TensorProto.FLOAT, None) for name in outputs]
    flat = helper.make_tensor("flat", TensorProto.INT64, [1], [-1])
    graph = helper.make_graph(nodes, "g", [helper.make_tensor_value_info("x", kind, shape)], values, [flat])
    onnx.save(helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=8), path)
    return models.Model(path)


TURNED = helper.make_node("Transpose", ["x"], ["turned"])
MEAN = helper.make_node("ReduceMean", ["x"], ["mean"], keepdims=0)
MEANS = helper.make_node("ReduceMean", ["x"], ["means"], axes=[0])


@pytest.mark.parametrize(
    ("nodes", "outputs", "shape"),
    [
        ([TURNED], ["turned"], ("n", 2)),
        ([TURNED], ["turned"], (3, 2)),
        ([helper.make_node("Reshape", ["x", "flat"], ["y"])], ["y"], ("n", 2)),
        ([MEAN, MEANS, helper.make_node("Relu", ["x"], ["y"])], ["mean", "y", "means"], ("n", 2)),
    ],
)
def test_each_row_gets_its_own_answers_however_they_are_laid_out(nodes, outputs, shape, tmp_path):
    model = graph_model(tmp_path / "m.onnx", nodes, outputs, shape=shape)
    assert len(model.info.outputs) == 2
    assert all(model.predict(ROWS[:rows]).tolist() == ROWS[:rows].tolist() for rows in (1, 2, 5))


@pytest.mark.parametrize("shape", [("n", 2), ("n", "m")])
@pytest.mark.parametrize("nodes", [[MEAN], [MEANS], [TURNED, helper.make_node("Reshape", ["turned", "flat"], ["y"])]])
def test_answers_that_cannot_be_given_to_rows_are_refused(nodes, shape, tmp_path):
    with pytest.raises(OutwitError, match="row by row"):
        graph_model(tmp_path / "m.onnx", nodes, nodes[-1].output, shape=shape).predict(ROWS[:2])


def test_a_whole_number_input_gets_the_nearest_one(tmp_path):
    cast = helper.make_node("Cast", ["x"], ["y"], to=TensorProto.FLOAT)
    model = graph_model(tmp_path / "m.onnx", [cast], ["y"], TensorProto.INT32)
    assert model.predict([[0.3 / 0.1, -0.3 / 0.1]]).tolist() == [[3, -3]]
    with pytest.raises(OutwitError, match="int32, which cannot hold 3e"):
        model.predict([[3e9, 0]])


def with_weights(folder, weight, location="m.onnx.data"):
    folder.mkdir()
    options = {"save_as_external_data": True, "location": location, "size_threshold": 0}
    return matrix_model(folder / "m.onnx", [[weight]], **options)


def test_weights_are_found_beside_a_link_or_beside_what_it_leads_to(tmp_path):
    real = with_weights(tmp_path / "real", 2)
    (link := tmp_path / "link.onnx").symlink_to(real)
    assert models.Model(link).predict([[1]]) == 2
    cached = with_weights(tmp_path / "cache", 3)
    (tmp_path / "blobs").mkdir()
    for blob, file in enumerate([cached, cached.with_name("m.onnx.data")]):
        file.symlink_to(file.rename(tmp_path / "blobs" / str(blob)))
    assert models.Model(cached).predict([[1]]) == 3


@pytest.mark.parametrize("name", ["weights.bin", "my weights"])
def test_weights_that_are_missing_or_cut_short_are_named(name, tmp_path):
    path = with_weights(tmp_path / "opset 17", 2, name)
    path.with_name(name).write_bytes(b"1")
    with pytest.raises(OutwitError, match="weights file cannot be used"):
        models.Model(path)
    path.with_name(name).unlink()
    with pytest.raises(OutwitError, match=f"weights file {name} is missing"):
        models.Model(path)


def test_names_that_do_not_fit_the_graph_are_refused(tmp_path):
    with pytest.raises(OutwitError, match="names 1 features and 1 outputs, but has 2 and 1"):
        models.Model(matrix_model(tmp_path / "m.onnx", [[1], [2]], models.ModelInfo(("a",), ("y",))))
