// What stands above each view of the cluster.

import { heading, quiet, tabBar } from '../parts/layout.js';

export function ClusterFrame({ cluster, tabs, show }) {
  return [heading({ title: 'Cluster', note: quiet(cluster.report.source.cluster) }), tabBar(tabs), show()];
}
