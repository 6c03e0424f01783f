module.exports = { attach() {} };
