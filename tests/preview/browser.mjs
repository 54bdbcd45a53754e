// The system's browsers, for the tests, the benchmark and the screenshots.
import fs from "node:fs";
import path from "node:path";
import { chromium, firefox } from "playwright-core";

/**
 * Playwright drives an ordinary Firefox over WebDriver BiDi. It stays at 1.64: later versions send
 * `emulation.setMediaFeaturesOverride`, which Firefox ESR 153 does not know.
 */
const browsers = {
  Chromium: { driver: chromium, programs: ["chromium"], variable: "THIRDSHIFT_CHROMIUM" },
  Firefox: {
    driver: firefox,
    programs: ["firefox-esr", "firefox"],
    variable: "THIRDSHIFT_FIREFOX",
    channel: "moz-firefox",
  },
};

export const browserNames = Object.keys(browsers);

export function launch(name = "Chromium", options = {}) {
  const { driver, programs, variable, channel } = browsers[name];
  const onPath = process.env.PATH.split(path.delimiter).flatMap((dir) => programs.map((file) => path.join(dir, file)));
  const executablePath = process.env[variable] ?? onPath.find((file) => fs.existsSync(file));
  if (!executablePath) throw new Error(`There is no ${programs[0]} on PATH. Install it, or set ${variable}.`);
  return driver.launch({ executablePath, channel, ...options });
}

export const address = /http:\/\/127\.0\.0\.1:\d+\/[0-9a-f]{32}\//;
