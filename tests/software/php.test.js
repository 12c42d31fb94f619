import { describe } from "node:test";
import { setUp } from "../browser/support/index.js";
import { recipe } from "./support/recipes.js";
import { testSignUp } from "./support/sign-up.js";
import { createWorkspace } from "./support/workspace.js";

const AUTOLOAD = "require 'ReCaptcha/autoload.php';";

const browser = await setUp();
const workspace = await createWorkspace();

const [widget, verify] = recipe("PHP", browser.server);
workspace.write("public/index.php", `<!doctype html><title>Sign up</title>
  <?php
  ${AUTOLOAD}
  if ($_SERVER['REQUEST_METHOD'] === 'POST') {
    ${verify}
    if ($solved) {
      file_put_contents('../accounts.txt', $_POST['name'] . PHP_EOL, FILE_APPEND);
      exit('Welcome!');
    }
    echo 'Please solve the puzzle.';
  }
  ?>
  <form method="post"><label>Name <input name="name"></label>${widget}<button>Sign up</button></form>`);
await workspace.start("php", ["-S", `127.0.0.1:${workspace.port}`, "-t", "public"]);

const print = (expression) => workspace.run("php", "-r", `${AUTOLOAD} echo ${expression};`);
describe(`PHP ${print("PHP_VERSION")}, with google/recaptcha ${print("ReCaptcha\\ReCaptcha::VERSION").match(/[\d.]+/)}`, () => {
  testSignUp(browser, {
    url: workspace.url,
    field: "g-recaptcha-response",
    fillIn: (page, name) => page.getByLabel("Name").fill(name),
    button: "Sign up",
    welcome: "Welcome!",
    refusal: "Please solve the puzzle.",
    hasAccount: (name) => workspace.read("accounts.txt").split("\n").includes(name),
  });
});
