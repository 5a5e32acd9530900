from playwright.sync_api import expect

from elearning_site.sign_in import FAILURES_FOR_A_NAME


def test_a_guesser_is_told_to_wait_while_the_owner_signs_in(
    open_page, violations, settings, django_user_model
):
    def sign_in(page, password):
        page.get_by_label("Username").fill("ada")
        page.get_by_label("Password").fill(password)
        with page.expect_navigation():
            page.get_by_role("button", name="Sign in").click()

    settings.PROXIES = 1
    django_user_model.objects.create_user("ada", password="right horse")
    guesser, owner = (
        open_page(extra_http_headers={"X-Forwarded-For": f"192.0.2.{n}"}) for n in (1, 2)
    )
    guesser.goto("/")
    for _ in range(FAILURES_FOR_A_NAME):
        sign_in(guesser, "wrong")
    expect(guesser.get_by_role("heading", name="Too many wrong passwords")).to_be_visible()
    assert violations(guesser) == []
    guesser.get_by_role("link", name="Try again").click()
    sign_in(guesser, "right horse")
    expect(guesser.get_by_role("heading", name="Too many wrong passwords")).to_be_visible()

    owner.goto("/")
    sign_in(owner, "right horse")
    expect(owner.get_by_role("button", name="Sign out")).to_be_visible()
