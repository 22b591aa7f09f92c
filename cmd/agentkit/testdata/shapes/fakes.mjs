export const state = { stock: { pen: 2 } };
export const greeting = "hello";
