// Runs Cloudflare's npm package web-bot-auth for cloudflare_test.go, which passes
// one job as JSON in the first argument. A failed check exits with an error.
import { createRequire } from "node:module";
import { join } from "node:path";

const require = createRequire(join(process.env.WEB_BOT_AUTH_DIR, "index.js"));
const { signatureHeaders, verify } = require("web-bot-auth");
const { signerFromJWK, verifierFromJWK } = require("web-bot-auth/crypto");
const messageSignatures = require("http-message-sig");

const { action, url, headers, key } = JSON.parse(process.argv[2]);
switch (action) {
  case "sign": {
    const created = new Date();
    const expires = new Date(created.getTime() + 600_000);
    const signed = await signatureHeaders(new Request(url, { headers }), await signerFromJWK(key), { created, expires });
    console.log(JSON.stringify(signed));
    break;
  }
  case "verify":
    await verify(new Request(url, { headers }), await verifierFromJWK(key));
    break;
  case "verify-directory":
    await messageSignatures.verify(
      { request: new Request(url), response: new Response(null, { headers }) },
      await verifierFromJWK(key),
    );
    break;
  default:
    throw new Error(`unknown action ${action}`);
}
