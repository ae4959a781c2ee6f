#pragma once

struct RegisterTiling {
  virtual unsigned Run();
};
