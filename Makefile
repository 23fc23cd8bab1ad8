PYTHON ?= python3
BIN := .venv/bin
FLOORS := .venv-floors
TEST := pytest --numprocesses auto --maxprocesses 4 --dist loadfile
EXTRAS_TESTS := tests/models/export tests/models/test_spacy_pipe.py tests/test_ray_example.py \
	tests/data_utils/corpora/test_redwoods.py
DEMO := runs/demo
SENTENCE := The committee wants to hire and train new staff.

.PHONY: install test test-floors lint demo

install: .venv/installed

.venv/installed: requirements.txt pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet -r requirements.txt -e .
	touch $@

test: install
	$(BIN)/$(TEST)

# The extras come second, since they raise some of the floors. PYTHON must be 3.11, the lowest too.
test-floors:
	$(PYTHON) -m venv --clear $(FLOORS)
	$(PYTHON) tests/floors.py > $(FLOORS)/floors.txt
	grep -E '^(grimp|hypothesis|pytest|sentencepiece|udtools)' requirements.txt >> $(FLOORS)/floors.txt
	$(FLOORS)/bin/pip install --quiet -r $(FLOORS)/floors.txt -e .
	$(FLOORS)/bin/$(TEST) $(addprefix --ignore ,$(EXTRAS_TESTS))
	$(PYTHON) tests/floors.py --extras > $(FLOORS)/extras.txt
	$(FLOORS)/bin/pip install --quiet -r $(FLOORS)/extras.txt -e .
	$(FLOORS)/bin/$(TEST) $(EXTRAS_TESTS)

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

demo: install
	$(BIN)/sdp train --preset tiny --train data_utils/demo/train.sdp --dev data_utils/demo/dev.sdp --out $(DEMO) --force
	$(BIN)/sdp parse --model $(DEMO) data_utils/demo/dev.sdp -o $(DEMO)/dev.sdp --force
	$(BIN)/sdp score data_utils/demo/dev.sdp $(DEMO)/dev.sdp
	$(BIN)/sdp draw $(DEMO)/dev.sdp --gold data_utils/demo/dev.sdp -o $(DEMO)/parse.png --force
	$(BIN)/sdp draw --text "$(SENTENCE)" -o $(DEMO)/english.png --force
	@echo "The demo corpus is tiny and model-labelled, so the scores above mean nothing beyond it."
	@echo "$(DEMO) has its parser and parse.png, one of its parses. english.png is the bundled model's."
	echo "$(SENTENCE)" | $(BIN)/sdp extract -
