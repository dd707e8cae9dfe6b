import pytest


def test_help_lists_the_commands(hetscope):
    assert "record" in hetscope.run("--help").stdout
    assert "record" in hetscope.run(status=2).stderr


@pytest.mark.parametrize("arguments, message", [
    (["recrod"], "there is no command 'recrod'"),
    (["record", "--nonsense"], "record has no option --nonsense"),
    (["record", "-o"], "-o needs a value"),
    (["record", "--delay", "soon", "true"], "--delay takes seconds"),
    (["record", "--duration", "-1", "true"], "--duration takes seconds"),
    (["record"], "name the program"),
])
def test_wrong_usage_names_its_cause(hetscope, arguments, message):
    assert message in hetscope.run(*arguments, status=2).stderr
