// Prints a row for benches/frame.sh: what a frame costs from JavaScript, in Chromium, on a server that is running.
//
//     node web/frame-bench.js SERVER spin|sleep
import { launchBrowser, servePages } from "./rig.js";

const [browser, pages] = await Promise.all([launchBrowser(), servePages()]);
try {
  const page = await browser.newPage();
  await page.goto(`${pages.url}/web/pages/blank.html`);
  const time = async (words) => (await import("./frame.js")).timeFrames(...words);
  const { units, us } = await page.evaluate(time, process.argv.slice(2));
  console.log("JS", process.argv[3], units.toFixed(0), ...us.map((it) => it.toFixed(1)));
} finally {
  pages.stop();
  await browser.close();
}
