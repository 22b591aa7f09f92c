// Approves one waiting call and denies another, on the dashboard at the given address.
import assert from "node:assert/strict";
import { withPage } from "./browser.mjs";

await withPage(process.argv[2], async (page) => {
  const card = (text) => page.locator(".approvals > div", { hasText: text });
  await card("<img src=x onerror=alert(1)>").getByRole("button", { name: "Deny" }).waitFor();
  await card("wanted").waitFor();
  if (process.argv[3]) await page.screenshot({ path: process.argv[3] });
  await card("<img").getByRole("button", { name: "Deny" }).click();
  await card("wanted").getByRole("button", { name: "Approve" }).click();
  await page.getByText("2 stopped · 0 waiting").waitFor();
  await page.locator(".row", { hasText: "blocked by lists" }).click();
  assert.match(await page.locator(".detail").innerText(), /not allowed here.*"text": ?"x"/s);
  await page.getByRole("tab", { name: "Timeline" }).click();
  await page.locator(".call", { hasText: /save_note.*ok · [\d.]+ m?s/s }).waitFor();
  assert.equal(await page.locator(".call.marked").count(), 2);
  assert.equal(await page.locator("img").count(), 0);
});
