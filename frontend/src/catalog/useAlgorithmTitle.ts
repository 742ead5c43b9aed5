import { useAlgorithms } from "../api/catalog";

export function useAlgorithmTitle() {
  const algorithms = useAlgorithms().data;
  return (id: string) => algorithms?.find((algorithm) => algorithm.id === id)?.title ?? id;
}
