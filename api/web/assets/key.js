// The API key, and the dialog that asks for it.

import { sentence } from "./words.js";

const dialog = document.getElementById("key-dialog");
const input = document.getElementById("key");
const storageName = "unmix-api-key";
let answer;

export function apiKey() {
  return sessionStorage.getItem(storageName) ?? "";
}

/** Resolves to whether a key was entered. Requests that are refused together share one dialog. */
export function askForKey(reason) {
  answer ??= new Promise((resolve) => {
    document.getElementById("key-reason").textContent = sentence(reason);
    input.value = apiKey();
    dialog.returnValue = "";
    dialog.onclose = () => {
      const entered = dialog.returnValue === "save";
      if (entered) sessionStorage.setItem(storageName, input.value.trim());
      answer = undefined;
      resolve(entered);
    };
    dialog.showModal();
    input.select();
  });
  return answer;
}
