// node play.js CHROMIUM ENGINE WIDTH HEIGHT STEP COUNT plays the sprites of sprites.js in this
// folder as one game. It saves a picture every STEP milliseconds, and fails on any warning.
const fs = require("fs");
const path = require("path");
const { chromium } = require("playwright-core");

const [executablePath, engine, ...numbers] = process.argv.slice(2);
const [width, height, step, count] = numbers.map(Number);

// These two run in the page. Each returns its canvas, and a function that moves the game on.
async function startPhaser(width, height) {
  const scenes = await Promise.all(sprites.map((each) => each()));
  const game = await new Promise((started) => {
    const scene = {
      preload() { scenes.forEach((each) => each.preload.call(this)); },
      create() { this.game.loop.stop(); started(Object.assign(this.game, { first: this })); },
    };
    new Phaser.Game({ type: Phaser.WEBGL, width, height, scene, transparent: true, pixelArt: true,
      roundPixels: false, banner: false, audio: { noAudio: true } });
  });
  scenes.forEach((each) => each.create.call(game.first));
  return [game.canvas, (time, step) => game.step(time, step)];
}

async function startPixi(width, height) {
  PIXI.Ticker.shared.autoStart = false;
  window.app = new PIXI.Application();
  await app.init({ width, height, backgroundAlpha: 0, autoStart: false, preference: "webgl" });
  for (const each of sprites) await each();
  PIXI.Ticker.shared.lastTime = 0;
  return [app.canvas, (time) => { PIXI.Ticker.shared.update(time); app.render(); }];
}

(async () => {
  const args = ["--enable-unsafe-swiftshader", "--disable-background-networking"];
  const browser = await chromium.launch({ executablePath, args });
  try {
    const page = await browser.newPage();
    const complaints = [];
    page.on("pageerror", (error) => complaints.push(error.message));
    page.on("console", (line) => {
      // The driver remarks on how slow it is to read a canvas back.
      const isOurs = ["warning", "error"].includes(line.type()) && !line.text().includes("GL Driver");
      if (isOurs) complaints.push(line.text());
    });
    // Every request is answered from this folder, so none leaves the browser.
    await page.context().route("**", (route) => {
      const name = path.basename(decodeURIComponent(new URL(route.request().url()).pathname));
      route.fulfill(fs.existsSync(name) ? { path: name } : { contentType: "text/html", body: "" });
    });
    await page.goto("http://localhost/");
    const [bundle, start] = engine == "pixi.js" ? ["pixi.js", startPixi] : ["phaser.js", startPhaser];
    await page.addScriptTag({ path: path.join(process.env.NODE_PATH, engine, "dist", bundle) });
    await page.addScriptTag({ path: "sprites.js" });
    const pictures = await page.evaluate(`(async () => {
      const [canvas, advance] = await (${start})(${width}, ${height});
      return Array.from({ length: ${count} }, (_, n) => {
        // A millisecond late, so that no step falls exactly between two frames.
        advance(n * ${step} + 1, n ? ${step} : 1);
        return canvas.toDataURL();
      });
    })()`);
    if (complaints.length) throw new Error(complaints.join("\n"));
    pictures.forEach((url, n) => fs.writeFileSync(`shot_${n}.png`, url.split(",")[1], "base64"));
  } finally {
    await browser.close();
  }
})();
