"""Java programs that the tests run, fetched from Maven Central into the user's cache.

They are under the GPL, so they are never bundled.
"""

import os
import shutil
import subprocess
import tempfile
from pathlib import Path

NEO4J = "org.neo4j", "neo4j", "2026.08.1", ""
TETRAD = "io.github.cmu-phil", "tetrad-lib", "7.6.6", "shaded"
POM = """<project><modelVersion>4.0.0</modelVersion>
<groupId>latentry</groupId><artifactId>tests</artifactId><version>1</version>
<dependencies><dependency>
<groupId>{}</groupId><artifactId>{}</artifactId><version>{}</version>
<classifier>{}</classifier>
</dependency></dependencies></project>"""


def missing_tools(program, *tools):
    needed = tools if _cache(program).exists() else (*tools, "mvn")
    return [tool for tool in needed if not shutil.which(tool)]


def class_path(program):
    cache = _cache(program)
    if not cache.exists():
        cache.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=cache.parent) as draft:
            Path(draft, "pom.xml").write_text(POM.format(*program))
            fetch = ["mvn", "-B", "-q", "dependency:copy-dependencies", "-DoutputDirectory=lib"]
            subprocess.run([*fetch, "-DincludeScope=runtime"], cwd=draft, check=True)
            if not cache.exists():  # another process may have been quicker
                Path(draft, "lib").rename(cache)
    return str(cache / "*")


def _cache(program):
    root = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    return root / "latentry" / "-".join(program[1:3])
