export const PROFILES = {};
