// One image: its picture, what its page says around it, and its text.

import { call } from "../api.js";
import { counted, el, say, sentence } from "../dom.js";
import { showPrinted } from "../printed.js";

export class Card {
  #edited = false; // Then no draft may take the place of what is in the field.
  #saved = Promise.resolve();

  constructor(item, { onChange, onApproved, copiesOf }) {
    this.onChange = onChange;
    this.copiesOf = copiesOf;
    const name = `${item.within} · ${item.image}`;
    this.field = el("textarea", { rows: 2, maxlength: 2000, "aria-describedby": `why-${item.id}` });
    this.decorative = el("input", { type: "checkbox" });
    this.button = el("button");
    this.forCopies = el("button", { hidden: true });
    this.badge = el("span", { class: "badge" });
    this.length = el("small");
    this.reason = el("p", { class: "warning", id: `why-${item.id}` });
    this.printed = el("details", { class: "read", hidden: true });
    this.refusal = el("p", { class: "refusal", role: "alert" });
    const tick = item.may_be_decorative && el("label", { class: "tick" }, this.decorative, "Decorative");
    const label = item.placeholder?.trim() ? `Alt text, in place of “${item.placeholder}”` : "Alt text";
    this.element = el("article", { class: "proposal" },
      pictureOf(item),
      el("div", { class: "wording" },
        el("header", {}, el("h3", { title: name }, name), this.badge),
        contextOf(item.context),
        this.printed,
        this.reason,
        item.writable && el("label", { class: "long" }, label, this.field),
        this.refusal,
        item.writable && el("footer", {}, this.length, tick, this.forCopies, this.button)));

    const approve = async () => (await this.#save(true)) && onApproved(this);
    this.button.onclick = () => (this.item.approved ? this.#save(false) : approve());
    this.forCopies.onclick = async () => {
      if (!(await this.#save(true))) return;
      for (const copy of copiesOf(this)) await copy.#approveAs(this);
      this.offerCopies();
      onApproved(this);
    };
    this.element.addEventListener("focusin", () => this.offerCopies());
    this.field.onkeydown = (event) => {
      if (event.key !== "Enter" || event.isComposing) return;
      event.preventDefault();
      if (!this.item.written) approve();
    };
    // Each edit is sent at once, so that a reload keeps it, and it takes back an approval.
    this.field.oninput = this.decorative.onchange = () => {
      this.#edited = true;
      this.#save(false);
      this.#draw();
      this.offerCopies();
    };
    this.decorative.checked = item.approved && !item.text;
    this.show(item);
  }

  get isOpen() {
    return this.item.writable && !this.item.approved;
  }

  /** Whether it has another card's picture and draft, and is untouched. */
  isCopyOf({ item, decorative }) {
    const { draft, text, may_be_decorative } = this.item;
    const isAlike = Number.isInteger(draft?.picture) && draft.picture === item.draft?.picture && draft.text === item.draft.text;
    return isAlike && this.isOpen && text === (draft.text ?? "") && (may_be_decorative || !decorative.checked);
  }

  offerCopies() {
    const count = this.item.written ? 0 : this.copiesOf(this).length;
    this.forCopies.hidden = !count;
    say(this.forCopies, `Approve for all ${count + 1}`);
  }

  /** Resolves once the server has every edit. */
  get saved() {
    return this.#saved;
  }

  show(item) {
    this.item = item;
    if (!this.#edited) this.field.value = item.text;
    say(this.refusal, item.error ? `Not written: ${item.error}.` : "");
    if (this.printed.hidden && item.draft) showPrinted(item.draft, this.printed);
    this.#draw();
  }

  /** A late answer about the draft must not undo what was decided meanwhile. */
  showDraft({ drafted, draft, reason, text }) {
    this.show({ ...this.item, drafted, draft, reason, text });
  }

  focus() {
    this.element.scrollIntoView({ block: "center" });
    (this.field.disabled ? this.button : this.field).focus({ preventScroll: true });
  }

  #approveAs(other) {
    this.field.value = other.field.value;
    this.decorative.checked = other.decorative.checked;
    return this.#save(true);
  }

  #save(approved) {
    const text = this.decorative.checked ? "" : this.field.value;
    if (approved && !text.trim() && !this.decorative.checked) {
      say(this.refusal, "Write the text first.");
      return false;
    }
    this.#edited = true;
    this.#saved = this.#saved.then(async () => {
      try {
        const item = await call("PUT", `alt/${this.item.id}`, { text, approved });
        const { drafted, draft, reason } = this.item;
        this.show(drafted ? { ...item, drafted, draft, reason } : item);
        this.onChange();
        return true;
      } catch (error) {
        say(this.refusal, sentence(error.message));
        return false;
      }
    });
    return this.#saved;
  }

  #draw() {
    const { item, field, button } = this;
    const [word, standing] = standingOf(item);
    say(this.badge, word);
    this.badge.dataset.standing = standing;
    say(this.reason, item.reason && !item.written ? sentence(item.reason) : "");
    say(this.length, this.decorative.checked ? "" : counted([...field.value].length, "character"));
    field.placeholder = item.drafted ? "" : "Writing…";
    field.readOnly = item.written;
    field.disabled = this.decorative.checked;
    this.decorative.disabled = button.hidden = item.written;
    say(button, item.approved ? "Approved" : "Approve");
    button.className = item.approved ? "done" : "";
    button.ariaPressed = item.approved;
  }
}

function standingOf(item) {
  if (item.written) return ["Written", "approved"];
  if (item.error) return ["Not written", "conflict"];
  if (item.approved) return ["To apply", "edited"];
  if (!item.writable) return ["Edit the page", "doubtful"];
  return item.reason ? ["Needs a look", "doubtful"] : ["", ""];
}

function pictureOf(item) {
  const address = `api/v1/alt/${item.id}/picture`;
  const onerror = () => frame.replaceChildren("No picture to show");
  const image = el("img", { loading: "lazy", src: address, alt: `${item.image}, at full size`, onerror });
  const frame = el("div", { class: "shown" }, el("a", { href: address, target: "_blank" }, image));
  return frame;
}

function contextOf({ heading, caption, paragraph }) {
  const parts = [heading && el("strong", {}, heading), paragraph && el("p", {}, paragraph), caption && el("em", {}, caption)];
  return parts.some(Boolean) && el("blockquote", { class: "around" }, ...parts);
}
