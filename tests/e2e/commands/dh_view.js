// node dh_view.js VIEWER FILE: prints the page that Valgrind's dh_view.js makes of a DHAT file, and fails if any
// of its sort orders does. The viewer gets as much of a document as it uses.
const fs = require("fs");
const vm = require("vm");

class Element {
  childNodes = [];
  selectedIndex = 0;
  parentNode = { replaceChild() {} };
  text = "";
  set textContent(text) { this.text = text; }
  get textContent() { return this.text + this.childNodes.map((child) => child.textContent).join(""); }
  appendChild(child) { this.childNodes.push(child); }
  cloneNode() { return new Element(); }
}

const document = {
  body: new Element(),
  location: { search: "" },
  createElement: () => new Element(),
  createTextNode: (textContent) => ({ textContent }),
};
const [viewer, file] = process.argv.slice(2);
const context = vm.createContext({ document, performance, URLSearchParams, text: fs.readFileSync(file, "utf8") });
vm.runInContext(fs.readFileSync(viewer, "utf8"), context);
console.log(vm.runInContext(`
  onLoad();
  gData = JSON.parse(text);
  buildTree();
  for (let i = gSelect.childNodes.length - 1; i >= 0; i--) {
    gSelect.selectedIndex = i;
    if (!gSelect.childNodes[i].disabled) displayTree();
  }
  gMainDiv.textContent`, context));
