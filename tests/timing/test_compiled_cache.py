import shutil
from pathlib import Path

import warpsim
from warpsim.timing.compiled import sources_digest


def test_an_edit_to_any_engine_file_changes_the_cache_key(tmp_path):
    package = Path(shutil.copytree(Path(warpsim.__file__).parent, tmp_path / "warpsim"))
    files = [*(package / "timing").glob("*.py"), package / "trace.py", package / "sass" / "program.py"]
    digests = {sources_digest(package / "timing")}
    for file in files:
        file.write_text(file.read_text() + "\n# edited\n")
        digests.add(sources_digest(package / "timing"))
    assert len(digests) == len(files) + 1
