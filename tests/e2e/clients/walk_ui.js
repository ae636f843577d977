// Usage: node walk_ui.js <chromium> <url> <username> <password> <folder for screenshots>
// Meets the integration as a new user does, and prints the text of each screen as JSON.
import { chromium } from "playwright-core";

const [executablePath, url, username, password, folder] = process.argv.slice(2);
const DOMAIN = "ha_mcp_readonly";
const browser = await chromium.launch({ executablePath });
const page = await browser.newPage({ viewport: { width: 1100, height: 1000 }, locale: "en-US" });
const screens = {};

const button = (name) => page.getByRole("button", { name, exact: true }).last();

async function look(name, waitForText) {
  await page.getByText(waitForText).filter({ visible: true }).last().waitFor();
  await page.waitForTimeout(400); // Dialogs fade in.
  const dialog = page.locator("dialog[open]").last();
  const target = (await dialog.count()) ? dialog : page;
  await target.screenshot({ path: `${folder}/${name}.png` });
  screens[name] = await page.locator("body").ariaSnapshot();
}

async function signIn() {
  await page.goto(url);
  await page.locator("input[name=username]").fill(username);
  await page.locator("input[name=password]").fill(password);
  await page.keyboard.press("Enter");
  await page.locator("ha-sidebar").waitFor();
}

async function addIntegration() {
  await page.goto(`${url}/config/integrations/dashboard/add?domain=${DOMAIN}`);
  await button("OK").click();
  await look("confirm", "change nothing");
  await button("Submit").click();
  await look("connect", "Give your AI client");
  await page.getByRole("button", { name: /finish/i }).click();
}

async function changeOptions() {
  await page.goto(`${url}/config/integrations/integration/${DOMAIN}`);
  await button("Configure").click();
  await look("options", "Allow camera pictures");
  const cameras = page.locator("ha-selector-boolean", { hasText: "Allow camera" });
  await cameras.locator("ha-switch").click();
  await button("Submit").click();
  await button("Finish").click();
}

async function makeAndDeleteKey() {
  await button("Add access key").click();
  await look("key-form", "Reads as user");
  await page.locator("step-flow-form ha-selector-text input").fill("Laptop");
  await button("Create key").click();
  await look("key", "Copy the key now");
  await button("Finish").click();
  await look("page", "Laptop");
  await page.locator("ha-config-sub-entry-row").getByRole("button", { name: "Menu" }).click();
  await page.getByRole("menuitem", { name: "Delete" }).click();
  await look("delete", /delete/i);
  await button("Delete").click();
  await page.locator("ha-config-sub-entry-row").waitFor({ state: "detached" });
}

async function pressButton() {
  await page.locator("ha-config-entry-device-row").getByRole("listitem").click();
  await button("Press").click();
  // The only time on the page is that of the snapshot, once it is written.
  await page.locator("hui-sensor-entity-row hui-timestamp-display").waitFor({ state: "attached" });
  await look("device", "Last snapshot");
}

async function runAction() {
  // The page has moved, and the redirect from its old address drops the query.
  await page.goto(`${url}/developer-tools/action`);
  await button("Perform action").waitFor();
  await page.goto(`${page.url()}?service=${DOMAIN}.generate_context`);
  await look("action", "Which sections to write");
  await button("Perform action").click();
  await look("response", "output_sha256");
}

const steps = [signIn, addIntegration, changeOptions, makeAndDeleteKey, pressButton, runAction];
try {
  for (const step of steps) {
    await step();
    console.error(`${step.name} is done`);
  }
  console.log(JSON.stringify(screens));
} catch (error) {
  await page.screenshot({ path: `${folder}/failure.png` });
  throw error;
} finally {
  await browser.close();
}
