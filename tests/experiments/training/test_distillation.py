from dataclasses import replace

import pytest

from sdp_gnn import SdpError, load, read, write
from sdp_gnn.data_utils.demo import TRAIN
from sdp_gnn.experiments.training.distillation import Teacher
from sdp_gnn.experiments.training.presets import build_config
from tests.training import dev_sentences, quick_train, reversed_graphs, triples, weights

CORPUS, GOLD = list(read(TRAIN)), dev_sentences()
WORDS_ALONE = {"train.max_sentences": None, "train.epochs": 6}


@pytest.fixture(scope="module")
def teacher(tmp_path_factory):
    folder = tmp_path_factory.mktemp("teacher")
    quick_train(folder, settings=WORDS_ALONE, train=CORPUS[:150])
    return folder


def text_file(path, sentences):
    path.write_text("".join(" ".join(sentence.forms) + "\n" for sentence in sentences))
    return path


def test_the_student_learns_from_the_teachers_parses_of_new_text(teacher, tmp_path):
    text = text_file(tmp_path / "text.txt", [*CORPUS[:130], *GOLD, *CORPUS[:130]])
    write(GOLD[20:], tmp_path / "test.sdp")
    options = {"settings": WORDS_ALONE, "train": CORPUS[:10], "dev": GOLD[:20]}
    alone = quick_train(tmp_path / "alone", **options)
    options |= {"teacher": teacher, "unlabelled": text, "exclude": tmp_path / "test.sdp"}
    taught = quick_train(tmp_path / "taught", **options)
    assert taught["dev"]["LF"] > alone["dev"]["LF"] + 0.2
    parses = list(read(tmp_path / "taught/stages/teacher.jsonl.gz"))
    assert [sentence.forms for sentence in parses] == [
        sentence.forms for sentence in CORPUS[10:130]
    ]
    assert list(map(triples, parses)) == list(map(triples, load(teacher).parse(parses)))
    text_file(text, CORPUS[:50])
    with pytest.raises(SdpError, match="the unlabelled data differ"):
        quick_train(tmp_path / "taught", resume=True, **options)


def test_an_unfit_teacher_is_refused_before_training(teacher, tagged, tmp_path):
    text = text_file(tmp_path / "text.txt", CORPUS[:50])
    back = reversed_graphs(CORPUS)
    for options, message in [
        ({"teacher": teacher}, "Give both --teacher and --unlabelled"),
        ({"teacher": tagged, "unlabelled": text}, "reads tags, which plain text lacks"),
        (
            {"teacher": teacher, "unlabelled": text, "train": back, "dev": back},
            "other labels than the training data",
        ),
    ]:
        with pytest.raises(SdpError, match=message):
            quick_train(tmp_path / "run", **options)
    assert not (tmp_path / "run").exists()


def test_the_head_that_knows_the_corpus_teaches_and_no_part_of_a_test_sentence_is_taken(tmp_path):
    corpora = {"back": reversed_graphs(CORPUS[:12]), "dm": CORPUS[:12]}
    settings = WORDS_ALONE | {"train.epochs": 1}
    quick_train(tmp_path / "both", settings=settings, train=corpora, dev=corpora)
    write([replace(GOLD[0], text="Dogs bark. Cats sleep.")], test := tmp_path / "test.conllu")
    text = text_file(tmp_path / "text.txt", CORPUS[20:23])
    options = {"teacher": tmp_path / "both", "unlabelled": [text, test], "exclude": test}
    quick_train(tmp_path / "run", settings=settings, train=CORPUS[:12], **options)
    parses = list(read(tmp_path / "run/stages/teacher.jsonl.gz"))
    expected = load(tmp_path / "both", head="dm").parse(CORPUS[20:23])
    assert list(map(triples, parses)) == list(map(triples, expected))


def test_a_teacher_gives_each_corpus_the_layers_that_it_lacks(tmp_path):
    back = [each.with_layer("lemmas", None) for each in reversed_graphs(CORPUS[12:24])]
    corpora = {"dm": CORPUS[:12], "back": back}
    options = {"settings": {"train.epochs": 1}, "train": corpora, "dev": corpora}
    quick_train(tmp_path / "teacher", **options)
    renamed = {"a": CORPUS[:12], "b": back}
    config = build_config(preset="tiny")
    teacher = Teacher(tmp_path / "teacher", config, renamed, device="cpu", backend="auto")
    teacher.label(tmp_path)
    taught = teacher.enlarged(tmp_path)
    for task, other, head in [("a", "b", "back"), ("b", "a", "dm")]:
        expected = load(tmp_path / "teacher", head=head).parse([s.forms for s in renamed[task]])
        assert [s.layer(other) for s in taught[task]] == [s.edges for s in expected]
        assert [s.edges for s in taught[task]] == [s.edges for s in renamed[task]]
    assert taught["a"][0].tokens == CORPUS[0].tokens and taught["b"][0].layer("lemmas")

    quick_train(tmp_path / "student", teacher=tmp_path / "teacher", **options)
    assert weights(tmp_path / "student") != weights(tmp_path / "teacher")
    heads = load(tmp_path / "student").description.trained_by(
        "back", [back[0].with_layer("dm", GOLD[0].edges[:1])]
    )
    assert "dm/graph" in heads and "dm/frames" not in heads
