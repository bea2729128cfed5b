package io.rookery.benchmarks.workload;

import io.rookery.benchmarks.cluster.Kind;
import io.rookery.benchmarks.cluster.ProcessCluster;
import io.rookery.benchmarks.cluster.Workspace;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The clusters of one section and one kind. */
public final class Clusters implements AutoCloseable {
    private final Workspace workspace;
    private final Kind kind;
    private final Scale scale;
    private final Map<String, String> sharedSettings;
    private volatile @Nullable ClusterUnderTest shared;

    public Clusters(Workspace workspace, Kind kind, Scale scale, Map<String, String> sharedSettings) {
        this.workspace = workspace;
        this.kind = kind;
        this.scale = scale;
        this.sharedSettings = sharedSettings;
    }

    Workspace workspace() {
        return workspace;
    }

    Scale scale() {
        return scale;
    }

    /** It starts on first use, and has all its brokers whatever the last workload did. */
    ClusterUnderTest shared() throws Exception {
        ClusterUnderTest cluster = shared;
        if (cluster == null) {
            cluster = start(sharedSettings);
            shared = cluster;
        }
        cluster.processes().startMissingBrokers();
        return cluster;
    }

    /** A further cluster, which the caller closes. */
    ClusterUnderTest start(Map<String, String> settings) throws Exception {
        return new ClusterUnderTest(workspace, ProcessCluster.start(workspace, kind, settings), scale);
    }

    @Override
    public void close() {
        ClusterUnderTest cluster = shared;
        if (cluster != null) {
            cluster.close();
        }
    }
}
