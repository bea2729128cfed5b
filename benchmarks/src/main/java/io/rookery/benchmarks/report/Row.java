package io.rookery.benchmarks.report;

/** One figure, by the name that its workload gives it, and the words that a reader sees. */
record Row(String figure, String label, Better better) {
    enum Better {
        MORE,
        LESS,
        /** It tells about the method, and has no ratio. */
        NEITHER
    }

    static Row more(String figure, String label) {
        return new Row(figure, label, Better.MORE);
    }

    static Row less(String figure, String label) {
        return new Row(figure, label, Better.LESS);
    }
}
