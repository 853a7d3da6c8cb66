// Signs in or out. The server shows this form in place of the page that was asked for.

byId("sign").addEventListener("submit", async (event) => {
  event.preventDefault();
  const secret = control("secret")?.value.trim();
  const request = { method: secret ? "POST" : "DELETE", headers: { "Content-Type": "application/json" } };
  const response = await fetch("/api/session", { ...request, body: JSON.stringify({ secret }) }).catch(() => null);
  if (!response?.ok) byId("trouble").textContent = response ? "That is nobody's secret." : "The server does not answer.";
  else if (location.pathname === "/sign-in") location.assign("/");
  else location.reload();
});
