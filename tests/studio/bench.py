"""The page with a photo open, as its user handles it."""

from playwright.sync_api import expect

RANKED = "A cat naps on a rug."


class Bench:
    def __init__(self, page, studio, photo=1):
        self.page, self.api = page, studio.api
        self.caption = page.get_by_role("textbox", name="Caption")
        page.goto(f"{studio.address}#photo={photo}")
        self.wait_for_candidates()

    def wait_for_candidates(self):
        expect(self.page.locator(".candidate").first).to_be_visible()

    def button(self, name):
        return self.page.get_by_role("button", name=name, exact=True)

    def dial(self, name="Length"):
        return self.page.get_by_role("slider", name=name)

    def candidate(self, text):
        return self.page.locator(".candidate", has_text=text)

    def pick(self, text):
        self.candidate(text).locator(".choice").click()

    def type(self, text):
        self.page.evaluate("document.activeElement.blur()")
        self.page.keyboard.press("e")
        self.page.keyboard.type(text)

    def reload(self):
        """Once everything is saved."""
        expect(self.page.locator("#saving")).to_have_text("Saved")
        self.page.reload()
        self.wait_for_candidates()

    def shows(self, caption, standing=None, lessons=None):
        expect(self.caption).to_have_value(caption)
        if standing:
            expect(self.page.locator("#standing")).to_have_text(standing)
        if lessons is not None:
            expect(self.page.locator("#saving")).to_have_text("Saved")
            count = f"{lessons} lesson{'s' * (lessons != 1)}"
            expect(self.page.locator("#lessons")).to_have_text(
                count if lessons else "Each pick or edit teaches it"
            )
            assert self.api.ok("GET", "taste")["lessons"] == lessons


def cut_off(page):
    """As if the server were down. Returns what brings it back."""

    def refuse(route):
        route.abort()

    page.route("**/api/**", refuse)
    return lambda: page.unroute("**/api/**", refuse)
