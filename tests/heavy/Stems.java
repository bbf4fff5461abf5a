import java.io.*;
import java.nio.file.*;
import java.util.*;
import org.apache.lucene.analysis.*;
import org.apache.lucene.analysis.custom.CustomAnalyzer;
import org.apache.lucene.analysis.tokenattributes.CharTermAttribute;

/** Prints the terms of each line of lines.txt, by the factories that Solr's schema names. */
class Stems {
    public static void main(String[] arguments) throws IOException {
        Path folder = Path.of(arguments[0]);
        Analyzer analyzer = CustomAnalyzer.builder(folder)
            .withTokenizer("standard")
            .addTokenFilter("lowercase")
            .addTokenFilter("stemmerOverride", "dictionary", "stems.txt")
            .build();
        List<String> lines = new ArrayList<>();
        for (String line : Files.readAllLines(folder.resolve("lines.txt"))) {
            StringJoiner terms = new StringJoiner(" ");
            try (TokenStream stream = analyzer.tokenStream("body", line)) {
                CharTermAttribute term = stream.addAttribute(CharTermAttribute.class);
                for (stream.reset(); stream.incrementToken(); ) terms.add(term.toString());
                stream.end();
            }
            lines.add(terms.toString());
        }
        Files.write(folder.resolve("terms.txt"), lines);
    }
}
