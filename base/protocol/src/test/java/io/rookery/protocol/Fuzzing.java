package io.rookery.protocol;

import static org.assertj.core.api.Assertions.assertThatCode;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;

/** Keeps a Jazzer target working between runs of Jazzer, which docs/contribute/testing.md describes. */
public final class Fuzzing {
    private static final Path FOLDER = Path.of("target/fuzz");

    /** Throws if the input shows a fault. */
    public interface Target {
        void run(byte[] input) throws IOException;
    }

    private Fuzzing() {}

    /** Runs the target on each seed and on some mutants of it, and leaves the seeds and the class path for Jazzer. */
    public static void rehearse(Target target, List<byte[]> seeds, int mutantsPerSeed) throws IOException {
        Path corpus = Files.createDirectories(
                FOLDER.resolve(StackWalker.getInstance(StackWalker.Option.RETAIN_CLASS_REFERENCE)
                        .getCallerClass()
                        .getName()));
        Files.writeString(FOLDER.resolve("class-path"), System.getProperty("java.class.path"));
        var random = new Random(1);
        for (int index = 0; index < seeds.size(); index++) {
            byte[] seed = seeds.get(index);
            Files.write(corpus.resolve("seed-" + index), seed);
            run(target, seed);
            for (int round = 0; round < mutantsPerSeed; round++) {
                byte[] mutant = seed.clone();
                mutant[random.nextInt(mutant.length)] = (byte) random.nextInt();
                run(target, mutant);
            }
        }
    }

    private static void run(Target target, byte[] input) {
        assertThatCode(() -> target.run(input.clone()))
                .as(() -> HexFormat.of().formatHex(input))
                .doesNotThrowAnyException();
    }
}
