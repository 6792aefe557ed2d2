// `name` is a package, `factory` its function that makes a provider, and `path` what it needs after the base URL.
export default async function (endpoint, name, factory, method, path = "") {
  const provider = (await import(name))[factory]({ baseURL: endpoint.base_url + path, apiKey: endpoint.api_key });
  return provider[method](endpoint.model);
}
