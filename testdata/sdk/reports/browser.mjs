// Starts the machine's Chromium for the tests of the pages.
import { execSync } from "node:child_process";
import { chromium } from "playwright-core";

const quiet =
  "no-sandbox disable-gpu disable-quic no-first-run disable-background-networking disable-component-update disable-sync";

// Calls use with a page, and fails on any script error, dialog, or request outside the page's own address.
export async function withPage(url, use) {
  const executablePath =
    process.env.CHROME_BIN ??
    execSync("command -v chromium || command -v chromium-browser || command -v google-chrome", {
      encoding: "utf8",
    }).trim();
  const browser = await chromium.launch({ executablePath, args: quiet.split(" ").map((flag) => `--${flag}`) });
  const problems = [];
  try {
    const page = await browser.newPage({ viewport: { width: 1180, height: 620 } });
    const own = url.startsWith("file:") ? url : new URL(url).origin;
    page.on("pageerror", (error) => problems.push(error.stack));
    page.on("console", (message) => message.type() === "error" && problems.push(message.text()));
    page.on("dialog", (dialog) => problems.push(`a dialog: ${dialog.message()}`) && dialog.dismiss());
    page.on("request", (request) => request.url().startsWith(own) || problems.push(`a request for ${request.url()}`));
    await page.goto(url);
    await use(page);
  } finally {
    await browser.close();
    if (problems.length) {
      console.error(problems.join("\n"));
      process.exitCode = 1;
    }
  }
}
