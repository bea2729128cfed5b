package io.rookery.console.view;

import io.rookery.console.route.ConsoleRoute;
import io.rookery.console.scan.ScanRequest;
import io.rookery.console.scan.ScanStep;

/** One step of browsing, searching or following a topic. The broker keeps nothing between steps. */
public final class RecordListView {
    private RecordListView() {}

    public static ConsoleRoute route() {
        return ConsoleRoute.view(
                "records", ScanRequest.class, (visit, asked) -> ScanStep.take(visit.client(), visit.scans(), asked));
    }
}
