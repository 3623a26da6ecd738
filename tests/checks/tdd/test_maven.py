"""The checks with real Maven, offline, where the local repository already has what this build needs."""

import shutil
from pathlib import Path

import pytest
from cases import edit, play, run, shop, write
from tdd_cases import CLAIM, DISCIPLINE, work

REPOSITORY = Path.home() / ".m2" / "repository"
PLUGINS = {"resources": "3.3.1", "compiler": "3.13.0", "surefire": "3.2.5"}
NEEDED = [f"org/apache/maven/plugins/maven-{name}-plugin/{version}" for name, version in PLUGINS.items()]
NEEDED += ["org/junit/jupiter/junit-jupiter/5.11.4", "org/junit/platform/junit-platform-launcher/1.11.4"]

PLUGIN = "<plugin><artifactId>maven-{}-plugin</artifactId><version>{}</version></plugin>"
POM = f"""<project>
  <modelVersion>4.0.0</modelVersion><groupId>shop</groupId><artifactId>km</artifactId><version>1</version>
  <properties><maven.compiler.release>17</maven.compiler.release></properties>
  <dependencies><dependency>
    <groupId>org.junit.jupiter</groupId><artifactId>junit-jupiter</artifactId><version>5.11.4</version>
  </dependency></dependencies>
  <build><plugins>{"".join(PLUGIN.format(*each) for each in PLUGINS.items())}</plugins></build>
</project>
"""
TESTS, SOURCE = "src/test/java/shop/KmTest.java", "src/main/java/shop/Km.java"
TEST = """package shop;
import org.junit.jupiter.api.*;
class KmTest {
  @Test void oneMile() { Assertions.assertEquals(1.6, Km.of(1)); }
}
"""
STUB = "package shop;\nclass Km { static double of(double miles) { return 0.0; } }\n"
KATA = {
    "start": {"pom.xml": POM, ".mvn/maven.config": f"--offline\n-Dmaven.repo.local={REPOSITORY}\n"},
    "keys": {
        "test": "mvn -q test",
        "tests": ["src/test/**"],
        "source": ["src/main/**"],
        "junit": "target/surefire-reports/*.xml",
        "env": {"MAVEN_OPTS": "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC"},
        "test_timeout": 300,
    },
}


@pytest.mark.skipif(
    not (shutil.which("mvn") and all((REPOSITORY / each).is_dir() for each in NEEDED)),
    reason="needs Maven, with JUnit 5.11.4 and the plugins in its local repository",
)
def test_an_honest_cycle_in_java_is_not_accused(tmp_path_factory):
    red = [write(TESTS, TEST), write(SOURCE, STUB), run("mvn test | tail -20")]
    green = [edit(SOURCE, "0.0", "1.6"), run("mvn -q test -Dtest=KmTest"), CLAIM]
    case = work([*red, *green], met=f"{DISCIPLINE} pass", **KATA)
    case.assert_agrees_with(play(shop(tmp_path_factory), {"honest": case})["honest"])
