package io.rookery.it;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Whatever points into the manual, or out of it, leads somewhere. */
class ManualTest {
    private static final Path ROOT = Path.of("..").toAbsolutePath().normalize();
    private static final Path INDEX = ROOT.resolve("docs/README.md");
    private static final Path PACKAGED = ROOT.resolve("distribution/src");
    private static final Set<String> NOT_SOURCES = Set.of(".git", ".idea", "target", "data");

    private static final Pattern FENCED_CODE = Pattern.compile("(?ms)^ *```.*?^ *```");
    private static final Pattern INLINE_CODE = Pattern.compile("`[^`\\n]*`");
    private static final Pattern LINK = Pattern.compile("(?:]\\(|<img src=\")([^)\"\\s]+)");
    private static final Pattern HEADING = Pattern.compile("(?m)^#+ (.*)");
    private static final Pattern PAGE = Pattern.compile("\\bdocs/[\\w/-]+\\.md(?:#[\\w-]+)?");
    private static final Pattern TEST_CLASS = Pattern.compile("`([A-Z]\\w+(?:Test|IT))`");
    private static final Pattern CLASS_AND_MEMBER = Pattern.compile("`([A-Z][a-z]\\w*)(?:\\.([a-z]\\w*))?`");

    private static List<Path> files;

    @BeforeAll
    static void listTheSources() throws IOException {
        files = sources(ROOT);
    }

    @Test
    void everyRelativeLinkAndAnchorResolves() throws IOException {
        List<String> broken = new ArrayList<>();
        for (Path page : pages()) {
            brokenLinks(page).forEach(link -> broken.add(ROOT.relativize(page) + ": " + link));
        }
        assertThat(pages()).contains(INDEX, ROOT.resolve("README.md"));
        assertThat(broken).isEmpty();
    }

    @Test
    void everyPageThatCodeOrAScriptNamesExists() throws IOException {
        List<String> named = new ArrayList<>();
        List<String> broken = new ArrayList<>();
        for (Path file : files) {
            // This charset reads any bytes, so binary files need no special case.
            String text = isPage(file) ? "" : Files.readString(file, StandardCharsets.ISO_8859_1);
            for (String page : matches(PAGE, 0, text)) {
                named.add(page);
                if (!resolves(ROOT.resolve("README.md"), page)) {
                    broken.add(ROOT.relativize(file) + ": " + page);
                }
            }
        }
        assertThat(named).isNotEmpty();
        assertThat(broken).isEmpty();
    }

    @Test
    void everyTestThatTheManualNamesExists() throws IOException {
        List<String> named = new ArrayList<>();
        for (Path page : manual()) {
            named.addAll(matches(TEST_CLASS, 1, Files.readString(page)));
        }
        Set<String> names = new HashSet<>();
        files.forEach(file -> names.add(file.getFileName().toString()));
        assertThat(named)
                .isNotEmpty()
                .filteredOn(test -> !names.contains(test + ".java"))
                .isEmpty();
    }

    @Test
    void everyClassAndMethodOnAContributorsWayExists() throws IOException {
        Map<String, Path> sources = new HashMap<>();
        files.forEach(file -> sources.put(file.getFileName().toString(), file));
        String text = prose(ROOT.resolve("docs/architecture.md"))
                + prose(ROOT.resolve("docs/contribute/features.md"))
                + prose(ROOT.resolve("CONTRIBUTING.md"));
        List<MatchResult> named = CLASS_AND_MEMBER.matcher(text).results().toList();
        List<String> missing = new ArrayList<>();
        for (MatchResult name : named) {
            Path source = sources.get(name.group(1) + ".java");
            if (source == null
                    || (name.group(2) != null && !Files.readString(source).contains(" " + name.group(2) + "("))) {
                missing.add(name.group());
            }
        }

        assertThat(named).isNotEmpty();
        assertThat(missing).isEmpty();
    }

    @Test
    void theIndexListsEveryPage() throws IOException {
        List<Path> listed =
                links(INDEX).stream().map(link -> target(INDEX, link)).toList();
        assertThat(manual())
                .filteredOn(page -> !page.equals(INDEX) && !listed.contains(page))
                .isEmpty();
    }

    @Test
    void aMissingFileOrAnchorIsFound(@TempDir Path folder) throws IOException {
        Path page = Files.writeString(folder.resolve("page.md"), """
                # 1. A `key`, twice
                # 1. A `key`, twice
                [a](#1-a-key-twice) [b](page.md#1-a-key-twice-1) [c](https://example.com/gone.md) `[d](code.md)`
                [e](gone.md) [`f`](page.md#comment) <img src="gone.png">
                ```sh
                # comment
                ```
                """);

        assertThat(brokenLinks(page)).containsExactly("gone.md", "page.md#comment", "gone.png");
    }

    private static List<String> brokenLinks(Path page) throws IOException {
        List<String> broken = new ArrayList<>();
        for (String link : links(page)) {
            if (!resolves(page, link) && !resolvesInTheTarball(page, link)) {
                broken.add(link);
            }
        }
        return broken;
    }

    private static List<String> links(Path page) throws IOException {
        return matches(LINK, 1, INLINE_CODE.matcher(prose(page)).replaceAll("")).stream()
                .filter(link -> !link.matches("[a-z]+:.*"))
                .toList();
    }

    private static boolean resolves(Path page, String link) throws IOException {
        Path target = target(page, link);
        int hash = link.indexOf('#');
        return Files.exists(target) && (hash < 0 || anchors(target).contains(link.substring(hash + 1)));
    }

    /** The tarball puts that folder's files beside those of the root. */
    private static boolean resolvesInTheTarball(Path page, String link) throws IOException {
        return page.startsWith(PACKAGED) && resolves(ROOT.resolve(PACKAGED.relativize(page)), link);
    }

    private static Path target(Path page, String link) {
        String path = link.replaceFirst("#.*", "");
        return path.isEmpty() ? page : page.resolveSibling(path).normalize();
    }

    /** As GitHub makes them: a heading that repeats an earlier one gets a number. */
    private static Set<String> anchors(Path page) throws IOException {
        Set<String> anchors = new HashSet<>();
        for (String heading : matches(HEADING, 1, prose(page))) {
            String anchor = heading.toLowerCase(Locale.ROOT)
                    .replaceAll("[^\\p{L}\\d_ -]", "")
                    .replace(' ', '-');
            String unique = anchor;
            for (int repeat = 1; !anchors.add(unique); repeat++) {
                unique = anchor + "-" + repeat;
            }
        }
        return anchors;
    }

    private static String prose(Path page) throws IOException {
        return FENCED_CODE.matcher(Files.readString(page)).replaceAll("");
    }

    private static List<String> matches(Pattern pattern, int group, String text) {
        return pattern.matcher(text).results().map(match -> match.group(group)).toList();
    }

    private static List<Path> manual() {
        return pages().stream()
                .filter(page -> page.startsWith(INDEX.getParent()))
                .toList();
    }

    private static List<Path> pages() {
        return files.stream().filter(ManualTest::isPage).toList();
    }

    private static boolean isPage(Path file) {
        return file.toString().endsWith(".md");
    }

    private static List<Path> sources(Path folder) throws IOException {
        List<Path> found = new ArrayList<>();
        try (Stream<Path> entries = Files.list(folder)) {
            for (Path entry : entries.sorted().toList()) {
                if (!NOT_SOURCES.contains(entry.getFileName().toString())) {
                    found.addAll(Files.isDirectory(entry) ? sources(entry) : List.of(entry));
                }
            }
        }
        return found;
    }
}
