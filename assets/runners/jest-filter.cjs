const { isWanted } = require('./run.cjs');

/** jest 30 reads the paths, and older versions the objects. */
module.exports = (paths) => ({ filtered: paths.filter(isWanted).flatMap((test) => [test, { test }]) });
