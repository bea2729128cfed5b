package io.rookery.benchmarks.workload;

import io.rookery.benchmarks.cluster.Kind;
import java.util.List;
import java.util.Map;

/** Measurements that run in order on each kind. They share a cluster with these settings, and so its warm-up. */
public record Section(String name, List<Kind> kinds, Map<String, String> settings, List<Measurement> measurements) {}
