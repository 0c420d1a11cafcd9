"""A BM25 index of a corpus's sentences, for questions with no passage (section 4.4), built on tantivy."""

import hashlib
import logging
import os
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

from reread.core import progress
from reread.core.errors import RereadError, import_extra
from reread.core.files import StrPath, cache_folder, fingerprint, read_manifest
from reread.core.writing import (
    INCOMING,
    atomic_folder,
    check_apart,
    check_free,
    claim_folder,
    restore,
    write_json,
)
from reread.formats.prose import readable_files
from reread.formats.sources import File, is_collection
from reread.selection.corpus_text import corpus_sentences
from reread.selection.ranking import Ranking
from reread.text.sentences import Sentence
from reread.text.words import STOP_WORDS

if TYPE_CHECKING:
    from tantivy import IndexWriter, TextAnalyzer

logger = logging.getLogger(__name__)

FORMAT_VERSION = 1
MANIFEST = "reread-index.json"
_SEGMENTS = "reread-bm25"
RETRIEVED = 50  # sentences for each option, as in the paper

_WRITER_BYTES = 256_000_000
_MEGABYTE = 2**20
# An index is built with this list, so it cannot change without a new format version.
_NEVER_INDEXED = "a an and are as at be by for in is it of on or s that the this to was with".split()


class Corpus:
    """An open index. `rank(query)` gives the best sentences for a query."""

    def __init__(self, folder: Path) -> None:
        self._tantivy = import_extra("tantivy", "corpus")
        manifest = read_manifest(folder / MANIFEST, FORMAT_VERSION)
        try:
            self._index = self._tantivy.Index.open(str(self._writable(folder / _SEGMENTS)))
            self._searcher = self._index.searcher()
            self.name: str = manifest["name"]
            self.digest: str = manifest["digest"]
            self.size: int = manifest["sentences"]
            self._sources: list[str] = manifest["sources"]
        except (ValueError, KeyError) as error:
            raise RereadError(f"The index {folder} is damaged ({error}). Build it again.") from error
        self.folder = folder
        self._word_analyzer = _analyzer(stem=False)
        self._stem_analyzer = _analyzer(stem=True)
        self.rank = lru_cache(maxsize=256)(self._rank)  # the members of an ensemble ask the same in turn

    def _writable(self, segments: Path) -> Path:
        """The folder, or a folder of links to it if it is read-only: tantivy writes a lock where it reads."""
        if os.access(segments, os.W_OK) or not segments.is_dir():
            return segments
        self._links = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
        for file in segments.iterdir():
            if file.suffix != ".lock":
                (Path(self._links.name) / file.name).symlink_to(file.resolve())
        return Path(self._links.name)

    def _rank(self, query: str) -> Ranking:
        """The best sentences for the query's non-stop words. It is never parsed, so it stays text."""
        tantivy = self._tantivy
        words = [word for word in self._word_analyzer.analyze(query) if word not in STOP_WORDS]
        stems = sorted(set(self._stem_analyzer.analyze(" ".join(words))))
        terms = [tantivy.Query.term_query(self._index.schema, "text", stem, "freq") for stem in stems]
        any_term = tantivy.Query.boolean_query([(tantivy.Occur.Should, term) for term in terms])
        sentences: dict[str, Sentence] = {}  # by their text, which a corpus may repeat
        scores = []
        for score, address in self._searcher.search(any_term, RETRIEVED, count=False).hits:
            document = self._searcher.doc(address)
            text = document["text"][0]
            if text not in sentences:
                sentences[text] = Sentence(text, document["start"][0], self._sources[document["source"][0]])
                scores.append(score)
        return Ranking(list(sentences.values()), range(len(sentences)), dict(enumerate(scores)))


def open_corpus(path: StrPath) -> Corpus:
    """Open an index. A file or folder of text is indexed into the cache first, and again when it changes."""
    path = Path(path).expanduser()
    restore(path)
    if (path / MANIFEST).is_file():
        return Corpus(path)
    if (path / INCOMING).is_dir() or (path / _SEGMENTS).is_dir():
        raise RereadError(f"{path} is an index whose build did not finish. Run `reread index` again.")
    files = sorted(path.rglob("*")) if is_collection(path) and path.is_dir() else [path]
    state = [
        (file.resolve(), file.stat().st_size, file.stat().st_mtime_ns) for file in files if file.is_file()
    ]
    folder = cache_folder() / "indexes" / fingerprint(FORMAT_VERSION, state)
    folder.parent.mkdir(parents=True, exist_ok=True)
    from filelock import FileLock

    with FileLock(folder.with_suffix(".lock")):
        if (folder / MANIFEST).is_file():
            with suppress(RereadError):  # a damaged one is made again
                return Corpus(folder)
        logger.info(f"Indexing {path} into {folder}, once.")
        return build_index(path, folder, overwrite=True)


def build_index(path: Path, out: Path, *, overwrite: bool = False) -> Corpus:
    """Stream a file or folder of text into an index. Memory does not grow with the corpus."""
    tantivy = import_extra("tantivy", "corpus")
    files = readable_files(path, keep_markdown=True)  # so that offsets count in the file itself
    schema = tantivy.SchemaBuilder()
    schema.add_text_field("text", stored=True, tokenizer_name="reread", index_option="freq")
    schema.add_integer_field("source", stored=True)
    schema.add_integer_field("start", stored=True)
    with claim_folder(out):
        check_apart([out / MANIFEST, out / _SEGMENTS], [path])
        check_free(out, MANIFEST, "index", overwrite=overwrite, ours=_SEGMENTS)
        with atomic_folder(out, MANIFEST) as scratch:
            (scratch / _SEGMENTS).mkdir()
            index = tantivy.Index(schema.build(), str(scratch / _SEGMENTS))
            index.register_tokenizer("reread", _analyzer(stem=True))
            # One thread keeps the sentences in order, so that equal scores rank alike in every build.
            count, digest = _write_sentences(index.writer(_WRITER_BYTES, num_threads=1), files)
            if not count:
                raise RereadError(f"{path} has no sentences to index.")
            manifest = {
                "format_version": FORMAT_VERSION,
                "name": path.resolve().name,
                "sentences": count,
                "digest": digest,
                "sources": [file.name for file in files],
            }
            write_json(scratch / MANIFEST, manifest)
    return Corpus(out)


def _write_sentences(writer: "IndexWriter", files: Sequence[File]) -> tuple[int, str]:
    """Index the files' sentences, and return their number and a digest of them."""
    tantivy = import_extra("tantivy", "corpus")
    count = 0
    digest = hashlib.sha256()
    try:
        for source, start, text in _sentences(files):
            document = tantivy.Document()
            document.add_text("text", text)
            document.add_integer("source", source)
            document.add_integer("start", start)
            writer.add_document(document)
            digest.update(text.encode())
            count += 1
        writer.commit()
    except RereadError:
        raise
    except ValueError as error:  # tantivy reports a full disk in this way
        raise OSError(f"Could not write the index: {error}") from error
    finally:
        writer.wait_merging_threads()
    return count, digest.hexdigest()[:16]


def _sentences(files: Sequence[File]) -> Iterator[tuple[int, int, str]]:
    """For each sentence, the number of its file, its offset and its text. A bar shows the progress."""
    with progress.bar("indexing, MB", sum(file.size for file in files) // _MEGABYTE) as advance:
        unreported = 0
        for source, file in enumerate(files):
            for start, text in corpus_sentences(file):
                yield source, start, text
                unreported += len(text) + 1
                if unreported >= _MEGABYTE:
                    advance()
                    unreported = 0


def _analyzer(*, stem: bool) -> "TextAnalyzer":
    """What splits a text into the terms of the index."""
    tantivy = import_extra("tantivy", "corpus")
    builder = tantivy.TextAnalyzerBuilder(tantivy.Tokenizer.simple())
    for step in (tantivy.Filter.remove_long(40), tantivy.Filter.lowercase(), tantivy.Filter.ascii_fold()):
        builder = builder.filter(step)
    builder = builder.filter(tantivy.Filter.custom_stopword(_NEVER_INDEXED))
    if stem:
        builder = builder.filter(tantivy.Filter.stemmer("english"))
    return builder.build()
