"""Topics in texts and embeddings."""

import os
import pickle
import shutil
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from helpers import SUBJECTS, noted, tickets
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics import adjusted_rand_score as ari

import howmanyk
from howmanyk.cli import main
from howmanyk.preprocessing import sentence_model
from howmanyk.preprocessing.embedder import Embedder

TEXTS, TRUTH = tickets(600)


@pytest.fixture
def no_model(monkeypatch):
    monkeypatch.setattr(sentence_model, "is_installed", lambda: False)


@pytest.fixture(scope="module")
def model_name():
    try:
        Embedder.of(sentence_model.DEFAULT)(["a text"])
    except (howmanyk.InputError, ModuleNotFoundError) as error:
        if os.environ.get("CI"):
            raise
        pytest.skip(f"the sentence model cannot be had: {error}")
    return sentence_model.DEFAULT


def by_subject(texts):
    """A toy embedder: how many words of each subject a text has, and some noise that follows from the text."""
    counts = [[sum(word in text.split() for word in words) for words in SUBJECTS] for text in texts]
    return np.array(counts) + [0.1 * np.random.default_rng(list(text.encode())).normal(size=3) for text in texts]


def vectors(truth, seed=0):
    rng = np.random.default_rng(seed)
    return (np.eye(96)[truth] * 8 + rng.normal(size=(len(truth), 96))) * rng.uniform(1, 9, (len(truth), 1))


def test_a_list_of_texts_has_topics_with_words_and_examples(no_model):
    result = howmanyk.estimate(TEXTS)
    assert ari(TRUTH, result.labels) > 0.95
    assert noted(result, "TF-IDF")
    for one in result.profile():
        own = SUBJECTS[np.bincount(TRUTH[result.labels == one.cluster]).argmax()]
        assert set(" ".join(one.words[:5]).split()) <= set(own)
        assert one.texts == [TEXTS[row] for row in one.members]
        assert one.words[0] in str(result)
        assert one.texts[0] in str(result)
    assert str(pickle.loads(pickle.dumps(result))) == str(result)
    assert ari(TRUTH, howmanyk.AutoCluster().fit(TEXTS).predict(np.array(TEXTS))) > 0.95


def test_words_at_random_have_no_topics(no_model):
    rng, words = np.random.default_rng(0), [a + b + "x" for a in "abcdefghijkl" for b in "mnopqrstuvwxyz"]
    chances = 1 / np.arange(1, len(words) + 1)
    assert howmanyk.estimate([" ".join(rng.choice(words, 8, p=chances / chances.sum())) for _ in range(800)]).k == 1


def test_text_is_used_if_named_or_if_no_measurement_stands_beside_it(no_model):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"id": np.arange(600), "body": TEXTS, "channel": rng.choice(["mail", "chat", "phone"], 600)})
    assert howmanyk.estimate(frame).columns == ["body"]
    frame["minutes"] = rng.normal(30, 5, 600)
    beside = howmanyk.estimate(frame)
    assert (beside.columns, beside.k) == (["minutes"], 1)
    assert noted(beside, "To find the topics in 'body'")
    for options in ({"columns": ["body"]}, {"types": {"body": "text"}}, {"columns": ["body", "minutes"]}):
        assert ari(TRUTH, howmanyk.estimate(frame, **options).labels) > 0.9
    assert "refund" not in str(howmanyk.estimate(frame, exclude=["body"]).to_dict())


def test_texts_with_no_spaces(no_model):
    letters = np.array([list("天气晴雨雪风冷热"), list("退款发票账单付钱"), list("登录密码账号验证")])
    rng = np.random.default_rng(0)
    assert ari(TRUTH, howmanyk.estimate(["".join(rng.choice(letters[one], 7)) for one in TRUTH]).labels) > 0.95


def test_a_saved_model_assigns_new_texts(tmp_path):
    howmanyk.estimate(pd.DataFrame({"body": TEXTS}), embedder="tfidf").save(tmp_path / "m.json")
    later, truth = tickets(90, seed=1)
    model = howmanyk.load(tmp_path / "m.json")
    assert ari(truth, model.predict(later)) > 0.9
    assert model.predict(pd.DataFrame({"Body": [None, " ", "zzz qqq"]})).tolist() == [-1, -1, -1]


@pytest.mark.parametrize("has_header", [True, False])
@pytest.mark.parametrize("is_quoted", [True, False])
def test_a_file_of_sentences_is_one_column(tmp_path, has_header, is_quoted):
    marks = [", and ", "; 2 more ", ' "so" ', " ", " "]
    texts = [text.replace(" ", marks[at % 5], 1) for at, text in enumerate(TEXTS)]
    if is_quoted:
        pd.DataFrame({"text": texts}).to_csv(tmp_path / "t.txt", index=False, header=has_header)
    else:
        texts[7] = '"' + texts[7]
        (tmp_path / "t.txt").write_text("\r\n".join(["text"][:has_header] + texts) + "\r\n", newline="")
    assert main([str(tmp_path / "t.txt"), "--embedder", "tfidf", "--labels", str(tmp_path / "o.csv")]) == 0
    written = pd.read_csv(tmp_path / "o.csv", header=0 if has_header or not is_quoted else None)
    assert written.iloc[:, 0].tolist() == texts
    assert ari(TRUTH, written.iloc[:, 1]) > 0.95


@pytest.mark.parametrize("is_quoted", [True, False])
@pytest.mark.parametrize(
    ("top", "name"),
    [
        ("Customer survey for March 2026\n\nremarks\n", "remarks"),
        ("Survey results\nComment\n", "Comment"),
        ("Survey\nExported on 3 March 2026\n\nWhat did you think?\n", "What did you think?"),
    ],
)
def test_titles_above_a_column_of_sentences_are_no_texts(tmp_path, top, name, is_quoted):
    texts = [f"{text}, please" if at % 3 == 0 else text for at, text in enumerate(TEXTS)]
    body = pd.Series(texts).to_csv(index=False, header=False) if is_quoted else "\n".join(texts)
    (tmp_path / "t.csv").write_text(top + body)
    result = howmanyk.estimate(tmp_path / "t.csv", embedder="tfidf")
    assert result.columns == [name]
    assert result.labels.tolist() == howmanyk.estimate(texts, embedder="tfidf").labels.tolist()


def test_a_short_text_near_the_top_is_no_header(tmp_path):
    (tmp_path / "t.csv").write_text("\n".join([TEXTS[0], "too slow", *TEXTS[1:]]))
    assert howmanyk.estimate(tmp_path / "t.csv", embedder="tfidf").rows == len(TEXTS) + 1


def test_streamed_texts(tmp_path):
    texts, truth = tickets(3000)
    for part in range(3):
        pd.DataFrame({"body": texts[1000 * part : 1000 * part + 1000]}).to_parquet(tmp_path / f"{part}.parquet")
    assert ari(truth, howmanyk.estimate(tmp_path, embedder="tfidf").labels) > 0.95


def test_an_embedder_sees_each_text_once_and_is_asked_for_again(tmp_path):
    class Model:
        def encode(self, texts):
            seen.extend(texts)
            return by_subject(texts)

    seen, stages = [], []
    result = howmanyk.estimate(TEXTS * 3, embedder=Model(), progress=stages.append)
    assert result.membership.min() >= 0
    assert ari(TRUTH, result.at(3).labels[:600]) > 0.95
    assert sorted(seen) == sorted(set(TEXTS))
    assert any("embedding texts" in stage for stage in stages)
    result.save(tmp_path / "m.json")
    with pytest.raises(howmanyk.InputError, match="give it to `load` again"):
        howmanyk.load(tmp_path / "m.json").predict(TEXTS)
    with pytest.raises(howmanyk.InputError, match="not the one"):
        howmanyk.load(tmp_path / "m.json", embedder=lambda texts: np.ones((len(texts), 5))).predict(TEXTS)
    assert (howmanyk.load(tmp_path / "m.json", embedder=by_subject).predict(TEXTS) == result.labels[:600]).all()


@pytest.mark.parametrize(
    ("data", "embedder", "words"),
    [
        (TEXTS, 3, "a function"),
        (TEXTS, lambda texts: np.ones((2, 2)), "gave the shape"),
        (TEXTS, lambda texts: np.full((len(texts), 2), np.nan), "NaN"),
        (TEXTS, str(Path(__file__).parent), "has no model.onnx"),
        ([[1, 2], [3, 4]], "tfidf", "no column of text"),
    ],
)
def test_bad_embedders(data, embedder, words):
    with pytest.raises(howmanyk.InputError, match=words):
        howmanyk.estimate(data, embedder=embedder)


def test_a_missing_library_names_its_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "onnxruntime", None)
    with pytest.raises(ModuleNotFoundError, match=r"extra \[text\]"):
        howmanyk.estimate(TEXTS, embedder="some/model")
    monkeypatch.setitem(sys.modules, "sklearn.feature_extraction.text", None)
    with pytest.raises(ModuleNotFoundError, match=r"extra \[sklearn\]"):
        howmanyk.estimate(TEXTS)


def test_a_download_is_announced_first_and_a_failed_one_leaves_the_words(monkeypatch, capsys):
    def offline(*_):
        assert "Downloading the sentence model" in capsys.readouterr().err
        raise OSError("no network")

    monkeypatch.setattr("huggingface_hub.try_to_load_from_cache", lambda *_: None)
    monkeypatch.setattr("huggingface_hub.hf_hub_download", offline)
    result = howmanyk.estimate(TEXTS)
    assert noted(result, "no network")
    assert ari(TRUTH, result.labels) > 0.95


def test_the_sentence_model_knows_words_that_the_texts_lack(model_name, tmp_path):
    from huggingface_hub import hf_hub_download

    result = howmanyk.estimate(TEXTS)
    assert noted(result, model_name)
    assert ari(TRUTH, result.labels) > 0.95
    for file in ("onnx/model.onnx", "tokenizer.json"):
        shutil.copy(hf_hub_download(model_name, file), tmp_path)
    result.save(tmp_path / "m.json")
    for model in (howmanyk.load(tmp_path / "m.json"), howmanyk.load(tmp_path / "m.json", embedder=tmp_path)):
        assert (model.predict(TEXTS[:50]) == result.labels[:50]).all()
    unseen = ["reimburse my bank transfer", "my shipment never arrived", "cannot sign into my profile"]
    assert result.at(3).predict(unseen).tolist() == [result.labels[one == TRUTH][0] for one in range(3)]


def test_an_embedding_is_one_column_compared_by_cosine(tmp_path):
    rows = vectors(TRUTH)
    frame = pd.DataFrame({"text": TEXTS, "embedding": list(rows), "stars": np.random.default_rng(0).normal(0, 99, 600)})
    frame.at[5, "embedding"] = None
    frame.assign(embedding=[None if one is None else one.tolist() for one in frame.embedding]).to_csv(
        tmp_path / "t.csv"
    )
    frame.to_csv(tmp_path / "numpy.csv", index=False)  # with spaces and line breaks
    frame.to_parquet(tmp_path / "t.parquet")
    named = {"columns": ["embedding"], "describe": ["text"]}
    for data, options in [(frame, {}), (frame, named), *((path, {}) for path in tmp_path.iterdir())]:
        result = howmanyk.estimate(data, **options)
        assert (result.columns, result.labels[5]) == (["embedding"], -1)
        assert ari(TRUTH, result.labels) > 0.95
        assert "refund" in str(result)
        assert "embedding[" not in str(result) + repr(result.profile())
        assert (result.predict(rows[6:]) == result.labels[6:]).all()
        assert (result.predict(pd.Series(list(rows[6:]))) == result.labels[6:]).all()


def test_a_row_on_another_subject_gets_no_cluster():
    result = howmanyk.estimate(vectors(TRUTH), metric="cosine")
    assert (result.predict(vectors(TRUTH + 9, seed=1)) == -1).mean() > 0.95
    assert (result.predict(vectors(TRUTH, seed=1)) == -1).mean() < 0.03


def test_broken_embeddings_name_their_row(tmp_path):
    lists = vectors(TRUTH[:40]).tolist()
    lists[11] = lists[11][:-1]
    with pytest.raises(howmanyk.InputError, match="row 11 has 95 values, and most have 96"):
        howmanyk.estimate(pd.DataFrame({"embedding": lists}))
    pd.DataFrame({"embedding": list(np.random.default_rng(0).normal(size=(9, 1536)))}).to_csv(tmp_path / "t.csv")
    with pytest.raises(howmanyk.InputError, match="in place of most of its numbers"):
        howmanyk.estimate(tmp_path / "t.csv")


def test_a_sparse_matrix_is_described_by_its_vocabulary():
    vectorizer = TfidfVectorizer()
    counts = vectorizer.fit_transform([f"{text} word{at % 70}" for at, text in enumerate(TEXTS)])
    result = howmanyk.estimate(counts, metric="cosine", vocabulary=vectorizer.vocabulary_, k=3)
    assert {frozenset(one.words[:8]) for one in result.profile()} == {frozenset(words) for words in SUBJECTS}
    assert "component" not in result.profile()[0].description
    with pytest.raises(howmanyk.InputError, match="got 1 words"):
        howmanyk.estimate(counts, vocabulary=["one"])


def test_nested_clusters_are_shown_as_a_tree():
    centers = np.array([[0, 0], [0, 12], [200, 0], [200, 12], [0, 200], [12, 200]])
    result = howmanyk.estimate(np.repeat(centers, 100, axis=0) + np.random.default_rng(0).normal(size=(600, 2)))
    groups = {frozenset(child.cluster for child in branch.children) for branch in result.tree()}
    assert groups == {frozenset(result.labels[[at, at + 100]].tolist()) for at in (0, 200, 400)}
    assert "Levels, at k = 3 and 6" in str(result)
