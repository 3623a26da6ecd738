import pytest

from tdab_behave.evidence.history.declared import Naming, declared_in
from tdab_behave.evidence.history.fates import Finder
from tdab_behave.evidence.suite.results import CaseResult, State

FILES = {
    "test_a.py": (
        """
import pytest
@pytest.fixture
def test_data(): ...
class Fake(Server):
    def test_connection(self): ...
class Contract:
    def test_shared(self): ...
class TestCart(Contract):
    async def test_adds(self): ...
if True:
    def test_guarded(): ...
""",
        {
            "TestCart::test_shared": "Contract::test_shared",
            "TestCart::test_adds": "TestCart::test_adds",
            "test_guarded": "test_guarded",
        },
    ),
    "test_broken.py": (
        "class TestA:\n  def test_a(self)\ndef test_b(:",
        {"TestA::test_a": "TestA::test_a", "test_b": "test_b"},
    ),
    "a.test.ts": (
        """
describe("cart", () => {
  beforeEach(() => { /a/.test("a") });
  it.skip('it\\'s empty', () => { const n: number = 0 });
  test.each([1, 2])("adds %i", (n) => {});
  for (const n of [1]) test(`takes ${n} away`, async () => {});
  test.describe("inner", () => { test("adds", { timeout: 5 }, function () {}) });
});""",
        {
            "cart::it's empty": "cart::it's empty",
            "cart::adds 2": "cart::adds %i",
            "cart::takes 1 away": "cart::takes ${n} away",
            "cart::inner::adds": "cart::inner::adds",
        },
    ),
    "CartTest.java": (
        """class CartTest { @BeforeEach void setUp() {} @Test @DisplayName("is empty") void empty() {}
        @Nested class Full { @ParameterizedTest @ValueSource(ints = {1}) void adds(int n) {} } }""",
        {"CartTest::is empty": "CartTest::empty", "CartTest$Full::adds": "CartTest::Full::adds"},
    ),
    "CartTest.kt": (
        "class CartTest {\n  fun make() {}\n  @Test\n  fun `is empty`() {\n    check(true)\n  }\n}\n",
        {"CartTest::is empty()": "CartTest::is empty"},
    ),
    "CartTests.cs": (
        "namespace Shop; class CartTests { void Make() {} "
        "[Theory, InlineData(1)] public void Adds(int n) => Check(n); }",
        {"CartTests::Adds": "CartTests::Adds"},
    ),
    "cart_test.go": (
        "package cart\nfunc TestMain(m *testing.M) {}\nfunc Testify() {}\nfunc TestAdds(t *testing.T) {}\n",
        {"cart::TestAdds/two": "TestAdds"},
    ),
}


@pytest.mark.parametrize("path", FILES)
def test_each_reported_case_is_traced_to_the_test_that_the_file_declares(path):
    text, reported = FILES[path]
    declared = declared_in(path, text, Naming())

    found = {name: str(*Finder(declared).behind(CaseResult(path, name, State.PASSED))) for name in reported}

    assert found == {name: f"{path}::{test}" for name, test in reported.items()}
    assert len(declared) == len(reported)


@pytest.mark.parametrize(
    ("path", "before", "after"),
    [
        ("test_a.py", "def test_a():\n  assert f('a')", 'def test_b():\n    """Why."""\n    assert f(\n"a")  # so'),
        ("a.test.js", "test('a', () => { check('a') })", 'it("b", function () {\n  check("a"); // so\n});'),
    ],
)
def test_a_body_is_the_same_whatever_its_layout_and_comments(path, before, after):
    [old], [new] = (declared_in(path, text, Naming()) for text in (before, after))

    assert old.body
    assert old.body == new.body
