module.exports = require('./jest.cjs').Reporter;
