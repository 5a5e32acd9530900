import os
import subprocess
import sys

from phrasemine_app.api.openapi import operations
from phrasemine_app.api.urls import endpoints
from phrasemine_app.models import Course
from phrasemine_app.services import api_tokens
from tests.api.examples import arguments, peopled_course

CHECKS = (
    "not_a_server_error,status_code_conformance,content_type_conformance,"
    "response_schema_conformance"
)


def configuration(it):
    """Real ids and the right role, so that requests get past a 404. What is deleted is left to
    chance, so that the rows outlive the run, and no course is deleted."""
    staff, learner = (api_tokens.issue(user, "Fuzzing") for user in (it.instructor, it.learner))
    for route, method, _ in operations(endpoints):
        real = arguments(it, route)
        fixed = real.keys() & ({"slug"} if method == "delete" else {"slug", "id"})
        parameters = ", ".join(f'"path.{name}" = "{real[name]}"' for name in fixed)
        secret = learner if route.name.startswith("profile") else staff
        yield f"""
            [[operations]]
            include-operation-id = "{method}_{route.name}"
            enabled = {"false" if (route.name, method) == ("course", "delete") else "true"}
            parameters = {{ {parameters} }}
            headers = {{ Authorization = "Bearer {secret}" }}
        """


def test_schemathesis_finds_no_server_error_and_no_undescribed_answer(
    live_server, settings, tmp_path
):
    """FUZZ="--max-examples 200 --phases coverage,fuzzing --seed 2" makes a longer run."""
    settings.PHRASEMINE = {"API_RATE": None}
    it = peopled_course()
    it.instructor.is_staff = True
    it.instructor.save()
    (tmp_path / "schemathesis.toml").write_text("".join(configuration(it)))
    root = f"{live_server.url}/api/v1"
    extent = os.environ.get("FUZZ", "--max-examples 3 --phases fuzzing --seed 1").split()
    command = [sys.executable, "-m", "schemathesis.cli", "run", f"{root}/openapi.json"]
    command += ["--url", root, "--checks", CHECKS]
    command += ["--generation-database", "none", "--suppress-health-check", "all", *extent]
    run = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    print(run.stdout, run.stderr)
    assert run.returncode == 0
    assert Course.objects.count() > 1, "No request got as far as a change."


def test_commands_start_without_importing_numpy():
    script = (
        "import sys, django; django.setup();"
        "from django.core.management import call_command; call_command('check');"
        "assert 'numpy' not in sys.modules"
    )
    environment = os.environ | {"DJANGO_SETTINGS_MODULE": "tests.settings"}
    subprocess.run([sys.executable, "-c", script], env=environment, check=True)
