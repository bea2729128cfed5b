package io.rookery.it.harness;

import static org.assertj.core.api.Assertions.assertThat;

import com.example.CompanyPlugins;
import java.io.IOException;
import java.net.URISyntaxException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.spi.ToolProvider;

/** The jar of the {@link CompanyPlugins}. */
public final class PluginJar {
    private PluginJar() {}

    /** Creates the folder. */
    public static void packInto(Path folder) throws IOException, URISyntaxException {
        Path classes = Path.of(CompanyPlugins.class
                .getProtectionDomain()
                .getCodeSource()
                .getLocation()
                .toURI());
        Path jar = Files.createDirectory(folder).resolve("company.jar");
        assertThat(ToolProvider.findFirst("jar")
                        .orElseThrow()
                        .run(System.out, System.err, "cf", jar.toString(), "-C", classes.toString(), "com/example"))
                .isZero();
    }
}
