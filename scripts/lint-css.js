// Checks style sheets against the grammar of CSS. Debian has css-tree, but no linter built on it.
/* eslint-env node */
const css = require('css-tree');
const fs = require('fs');

for (const file of process.argv.slice(2)) {
  const fault = (line, error) => {
    console.error(`${file}:${line}: ${error.message}`);
    process.exitCode = 1;
  };
  const tree = css.parse(fs.readFileSync(file, 'utf8'), {positions: true, onParseError: error => fault(error.line, error)});
  for (const declaration of css.findAll(tree, node => node.type === 'Declaration')) {
    const {error} = css.lexer.matchDeclaration(declaration);
    const tooNew = css.generate(declaration).includes('min('); // css-tree 2 lacks min()
    if (error && !tooNew) fault(declaration.loc.start.line, error);
  }
}
