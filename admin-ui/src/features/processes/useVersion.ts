import { graphql, useData } from "@/api";
import { useSteps } from "@/diagram/steps";
import { terms } from "./terms";

const Version = graphql(`
  query VersionSteps($key: String!, $version: Int) {
    process(key: $key, version: $version) {
      key
      name
      version
      diagram
      versions(first: 1000) {
        nodes {
          version
        }
      }
    }
  }
`);

/** A version of a process, or its latest, with its steps and the other versions to choose from. */
export function useVersion(key: string | undefined, version?: number) {
  const result = useData(Version, { key: key ?? "", version }, { pause: !key });
  const process = (key && result.data?.process) || undefined;
  const versions =
    process?.versions.nodes.map(({ version }) => ({ value: String(version), label: terms.versionOf(version) })) ?? [];
  return { result, process, versions, steps: useSteps(process?.diagram, key) };
}
