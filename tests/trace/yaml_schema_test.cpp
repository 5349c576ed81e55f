// configs/schemas/trace.schema.json must offer exactly what the reader does.
#include "support/text.h"
#include "trace/yaml_walk.h"

namespace warpsim::walk {
namespace {

/// The choices that the reader lists when it meets the unknown word in `yaml`.
std::vector<std::string> offered(const std::string& yaml) {
  const std::string message = failure(yaml);
  const std::string_view lead = "choose from ";
  const auto names = split(std::string_view(message).substr(message.find(lead) + lead.size()), ',');
  return {names.begin(), names.end()};
}

std::vector<std::string> property_names(const YamlNode& schema) {
  std::vector<std::string> names;
  for (const YamlEntry& entry : schema.at("properties").entries()) names.push_back(entry.key.text());
  return names;
}

TEST(TraceSchema, IsInStepWithTheReader) {
  using testing::UnorderedElementsAreArray;
  const YamlNode schema = read_yaml_file(WARPSIM_SOURCE_DIR "/configs/schemas/trace.schema.json").front();
  const YamlNode definitions = schema.at("definitions");
  EXPECT_THAT(property_names(schema), testing::IsSupersetOf(offered("zzzzzz: 1")));
  EXPECT_THAT(property_names(definitions.at("loop")),
              UnorderedElementsAreArray(offered(one_warp("- {repeat: 1, zzzzzz: 1}"))));
  EXPECT_THAT(property_names(definitions.at("branch")),
              UnorderedElementsAreArray(offered(one_warp("- {if: 1, zzzzzz: 1}"))));

  const auto offered_in_array = [](const std::string& keys) {
    return offered("grid: 1\nblock: 1\narrays: {x: {count: 1, " + keys + "}}");
  };
  const YamlNode array = definitions.at("array");
  EXPECT_THAT(property_names(array), UnorderedElementsAreArray(offered_in_array("zzzzzz: 1")));
  for (const std::string key : {"type", "space", "cache"}) {
    std::vector<std::string> choices;
    for (const YamlNode& choice : array.at("properties").at(key).at("enum").items()) choices.push_back(choice.text());
    EXPECT_EQ(choices, offered_in_array(key + (key == "type" ? ": zzzzzz" : ": zzzzzz, type: u8")));
  }
}

}  // namespace
}  // namespace warpsim::walk
