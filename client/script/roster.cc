#include "client/script/roster.h"

#include <fmt/core.h>

#include "common/isa/names.h"

namespace vnpu::script {

Roster::Roster(const Script& script, const LaunchStep& launch, const Chip& chip)
    : launch_(launch), topology_(chip, launch.kernel, launch.blocks), sections_(topology_.cores()) {
  for (const Section& section : launch.sections) {
    try {
      AddSection(section);
    } catch (const InvalidArgument& error) {
      throw ScriptError(script.file, section.line, error.what());
    }
  }
}

std::optional<std::vector<Role>> Roster::roles() const {
  const bool on_every_core = launch_.sections.size() == 1 && launch_.sections[0].cores.empty() &&
                             launch_.sections[0].pipe == Pipe::kNone &&
                             std::ssize(roles_) == topology_.cores();
  return on_every_core ? std::nullopt : std::optional(roles_);
}

const Section& Roster::SectionOf(const Role& role) const {
  const int core = topology_.Find(role.kind, role.core).value();
  return launch_.sections.at(sections_[core][static_cast<size_t>(role.pipe)] - 1);
}

void Roster::AddSection(const Section& section) {
  const int count = topology_.CountOf(section.kind);
  if (count == 0) {
    throw InvalidArgument(fmt::format("an {} launch has no {} cores", Name(launch_.kernel),
                                      section.kind == CoreKind::kAic ? "cube" : "vector"));
  }
  for (const int index : section.cores) {
    const std::optional<int> core = topology_.Find(section.kind, index);
    if (!core) {
      throw InvalidArgument(
          fmt::format("the launch has no core {}; the last of this kind is {}", index, count - 1));
    }
    AddClient(*core, section);
  }
  if (!section.cores.empty()) return;
  if (section.kind == CoreKind::kDefault) {
    for (int core = 0; core < topology_.cores(); ++core) AddClient(core, section);
  } else {
    for (int i = 0; i < count; ++i) AddClient(*topology_.Find(section.kind, i), section);
  }
}

void Roster::AddClient(int core, const Section& section) {
  for (const uint32_t place : sections_[core]) {
    if (place == 0) continue;
    const Section& other = launch_.sections[place - 1];
    if (other.pipe != section.pipe && other.pipe != Pipe::kNone && section.pipe != Pipe::kNone) {
      continue;
    }
    throw InvalidArgument(fmt::format(
        "{} has a client at line {} already; a core has one core client, or one client a pipe",
        topology_.NameOf(core), other.line));
  }
  sections_[core][static_cast<size_t>(section.pipe)] = &section - launch_.sections.data() + 1;
  roles_.push_back({topology_.IndexOf(core), section.pipe, topology_.KindOf(core)});
}

}  // namespace vnpu::script
