package io.rookery.benchmarks.micro;

import io.netty.buffer.ByteBuf;
import io.rookery.protocol.records.BatchRules;
import io.rookery.protocol.records.BatchValidator;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.State;

/** The checks of a produced batch: its checksum, and a walk over its records. */
@State(Scope.Thread)
public class ValidationBenchmark {
    private static final BatchRules RULES = BatchRules.builder().build();

    private final ByteBuf small = BenchmarkBatches.of(1);
    private final ByteBuf large = BenchmarkBatches.of(1000);

    @Benchmark
    public ByteBuf oneRecord() {
        return validate(small);
    }

    @Benchmark
    public ByteBuf thousandRecords() {
        return validate(large);
    }

    private static ByteBuf validate(ByteBuf batch) {
        ByteBuf valid = BatchValidator.validate(batch, RULES, 0);
        valid.release();
        return valid;
    }
}
